"""Several executors side by side."""

import multiprocessing
import tomllib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from joincheck.checking import Progress, check
from joincheck.corpus import ENGINES
from joincheck.errors import JoincheckError
from joincheck.process import ensure_exit, prepare_process
from joincheck.report import Report
from joincheck.targets import Target, invocation
from joincheck_reference.values import Json

COMPARISON_VERSION = 1

T = TypeVar("T")


class Note(NamedTuple):
    """What a built-in engine's own documentation says about a property that it fails."""

    observed: str
    promised_otherwise: bool
    docs: str
    source: str


@dataclass(frozen=True)
class Column:
    name: str
    report: Report | None
    error: str | None = None
    """Why there is no report."""

    def _listing(self) -> Json:
        files = {each.parent.name: each for each in ENGINES.glob("*/notes.toml")}
        return tomllib.loads(files[self.name].read_text("utf-8")) if self.name in files else {}

    @property
    def surface(self) -> str | None:
        """Where a built-in adapter reads a stopped run's state."""
        surface: str | None = self._listing().get("surface")
        return surface

    @property
    def notes(self) -> dict[str, Note]:
        listing = self._listing()
        failed = self.report.failed if self.report else []
        return {name: Note(**listing[name]) for name in failed if name in listing}

    def to_json(self) -> Json:
        if self.report is None:
            return {"target": self.name, "error": self.error}
        notes = {name: each._asdict() for name, each in self.notes.items()}
        return self.report.to_json() | {"surface": self.surface, "notes": notes}


@dataclass(frozen=True)
class Comparison:
    columns: list[Column]

    @property
    def exit_status(self) -> int:
        """A broken adapter outranks a violation, since the table then lacks a column."""
        statuses = {each.report.exit_status if each.report else 2 for each in self.columns}
        return next(status for status in (2, 1, 3, 0) if status in statuses)

    def to_json(self) -> Json:
        executors = {each.name: each.to_json() for each in self.columns}
        return {"version": COMPARISON_VERSION, "executors": executors}


def compare(
    targets: Sequence[Target], progress: Progress, save_to: Path, **options: Any
) -> Comparison:
    """No saved case is replayed: one executor's would reach the columns after it."""
    by_name = named(targets)
    columns = []
    for done, (name, target) in enumerate(by_name.items()):
        progress(f"judging {name}", done, len(by_name))
        try:
            report = in_own_process(partial(check, target, **options))
            columns.append(Column(name, report.saved_to(save_to)))
        except JoincheckError as error:
            columns.append(Column(name, None, str(error)))
    return Comparison(columns)


def named(targets: Iterable[Target]) -> dict[str, Target]:
    return {invocation(target)[-1]: target for target in targets}


def in_own_process(job: Callable[[], T]) -> T:
    """Do it in a fresh process, where no other engine's threads or patches can reach it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(_as_main, job).result()
        except BrokenProcessPool as error:
            raise JoincheckError(str(error)) from None


def _as_main(job: Callable[[], T]) -> T:
    prepare_process()
    try:
        return job()
    finally:
        ensure_exit(0)
