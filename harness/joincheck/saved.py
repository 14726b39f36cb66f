"""Counterexamples from earlier runs: finding them, and telling what has become of each."""

import re
from pathlib import Path

from joincheck.casefile import CaseFile, load_case
from joincheck.errors import InputError
from joincheck.properties import PROPERTIES
from joincheck.report import Replay, Status
from joincheck.setting import Promises
from joincheck.tally import Tally
from joincheck.verdicts import why_unsupported

_SAVED_NAME = re.compile(r"(.+)-[0-9a-f]{8}\.json")


def _saved_in(folder: Path) -> list[Path]:
    """Not reports, and not the cases of lost runs, which would only hang again."""
    named = ((each, _SAVED_NAME.fullmatch(each.name)) for each in sorted(folder.glob("*.json")))
    return [path for path, match in named if match and match[1] in PROPERTIES]


def read_saved(folder: Path) -> tuple[list[tuple[Path, CaseFile]], list[Replay]]:
    """And the files that are damaged, which must not stop the run."""
    saved, damaged = [], []
    for path in _saved_in(folder):
        try:
            saved.append((path, load_case(path)))
        except InputError as error:
            damaged.append(broken(path, error))
    return saved, damaged


def broken(path: Path, error: InputError) -> Replay:
    why = str(error).partition("\n")[0].removeprefix(f"{path}:").strip()
    return Replay(path, None, Status.BROKEN, why_broken=why)


def status_of(tally: Tally, promises: Promises, saved: CaseFile, file: Path | None) -> Replay:
    name = saved.property
    if tally.unexplained(name or "", set()):
        return Replay(file, name, Status.STILL_FAILING)
    others = tuple(tally.root_causes())
    if others and name is None:
        return Replay(file, name, Status.FAILS, others)
    if others and name not in tally.exercised:  # the other failure may be all that hides it
        return Replay(file, name, Status.STILL_FAILING, others)
    if tally.unjudged or not tally.runs:
        return Replay(
            file, name, Status.BROKEN, others, "a run was lost, or was not followed to its end"
        )
    if name is None:
        return Replay(file, name, Status.PASSES)
    if name in PROPERTIES and (why := why_unsupported(tally, promises, PROPERTIES[name])):
        return Replay(file, name, Status.BROKEN, others, f"{name} is unsupported: {why}")
    return Replay(file, name, Status.FIXED, others)
