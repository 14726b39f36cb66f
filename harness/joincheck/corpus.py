"""Cases that run before the generated ones: the directed cases, and the user's own."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import joincheck_corpus
from joincheck.case import Schedule
from joincheck.casefile import CaseFile, load_case
from joincheck.documents import files_in
from joincheck.features import features_used
from joincheck.files import StrPath
from joincheck.forms import in_each_form
from joincheck.setting import Promises, Setting

DIRECTED = Path(joincheck_corpus.__file__).parent / "directed"
CONTRACT = DIRECTED.with_name("contract")
"""The examples and fixtures of the release contract, each with its outcome written out."""
ENGINES = DIRECTED.with_name("engines")
"""For each built-in adapter, the minimal case behind each failure, and notes on them."""


class Planned(NamedTuple):
    """A case, with the schedules to run before the usual ones."""

    setting: Setting
    schedules: tuple[Schedule, ...] = ()


@cache
def directed_cases() -> tuple[CaseFile, ...]:
    """Smallest first, so that a counterexample starts out small."""
    found = (each for _, each in load_corpus([DIRECTED, CONTRACT]))
    return tuple(sorted(found, key=lambda each: len(each.case.graph.nodes)))


@cache
def _with_features() -> list[tuple[CaseFile, frozenset[str]]]:
    return [(each, features_used(each.case)) for each in directed_cases()]


@lru_cache(maxsize=64)
def directed_settings(promises: Promises) -> tuple[Planned, ...]:
    """Those that an executor with these promises can be judged on."""
    planned = (
        Planned(Setting(case, promises), each.schedules)
        for each, used in _with_features()
        if used <= promises.features
        for case in in_each_form(each.case, used, promises.forms)
    )
    return tuple(each for each in planned if not each.setting.misfit())


def load_corpus(paths: Iterable[StrPath]) -> list[tuple[Path, CaseFile]]:
    return [(path, load_case(path)) for path in files_in(paths)]
