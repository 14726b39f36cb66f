"""Several executors side by side."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from joincheck.checking import check
from joincheck.corpus import ENGINES
from joincheck.effort import Progress
from joincheck.errors import JoincheckError
from joincheck.report import INTERRUPTED, Report
from joincheck.splitting.processes import in_own_process
from joincheck.targets import Target, invocation
from joincheck_reference.values import Json

COMPARISON_VERSION = 1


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
    interrupted: bool = False

    @property
    def exit_status(self) -> int:
        """A broken adapter outranks a violation, since the table then lacks a column."""
        if self.interrupted:
            return INTERRUPTED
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
        except KeyboardInterrupt:  # the columns that are done are kept
            columns += [Column(each, None, "interrupted") for each in list(by_name)[done:]]
            return Comparison(columns, interrupted=True)
    return Comparison(columns)


def named(targets: Iterable[Target]) -> dict[str, Target]:
    return {invocation(target)[-1]: target for target in targets}
