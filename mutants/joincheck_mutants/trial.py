"""One conformance run against one mutant, stopped as soon as its fate is certain."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from itertools import chain
from math import inf
from typing import NamedTuple

from joincheck import planning, verdicts
from joincheck.campaign import Campaign
from joincheck.candidate import Candidate, with_candidate
from joincheck.defaults import DEFAULT_SEED
from joincheck.errors import JoincheckError
from joincheck.scheduling.explore import Reach
from joincheck_mutants.coverage import Coverage
from joincheck_mutants.patching import Patch, label

MATRIX_CASES = 20
"""Cases to run after a kill, to see which other properties notice."""


class Effort(NamedTuple):
    """The settings of `joincheck run` that each mutant faces."""

    cases: int | None = None
    seed: int = DEFAULT_SEED
    only: tuple[str, ...] = ()


class Kill(StrEnum):
    PROPERTY = "property"
    CRASH = "crash"
    """It raised, exited, or broke the calling convention."""
    TIMEOUT = "timeout"
    """It never came to rest."""


class Trial(NamedTuple):
    target: str
    effort: Effort
    patch: Patch | None = None
    breaks: str | None = None
    """The only property that counts as a kill."""
    afterwards: int = 0
    """How many more cases to run after the kill."""
    first: tuple[int, ...] = ()
    """The numbers of the directed cases to begin with."""
    record_coverage: bool = False


@dataclass
class Result:
    kill: Kill | None = None
    properties: list[str] = field(default_factory=list)
    """All that had failed when the trial stopped."""
    cases: int = 0
    seconds: float = 0.0
    """Both count up to the kill, or to the end for a survivor."""
    detail: str = ""
    coverage: Coverage | None = None


def conduct(trial: Trial, still_alive: Callable[[], None]) -> Result:
    """Changes the import system, so it needs a process of its own."""
    result = Result()
    if trial.patch:
        trial.patch.install()
        if trial.record_coverage:
            result.coverage = Coverage(set(map(label, trial.patch.files)))
    try:
        with result.coverage.recording() if result.coverage else nullcontext():
            with_candidate(trial.target, partial(_judge, trial, result, still_alive), patience=inf)
    except JoincheckError as error:
        result.kill, result.detail = result.kill or Kill.CRASH, str(error)
    return result


def _judge(
    trial: Trial, result: Result, still_alive: Callable[[], None], candidate: Candidate
) -> None:
    campaign = Campaign(candidate, trial.effort.seed, Reach())
    tally = campaign.tally
    counted = {each.id for each in verdicts.subjects(candidate.promises.profile, trial.effort.only)}
    killers = {trial.breaks} if trial.breaks else counted
    directed = planning.directed(candidate)
    count = candidate.transport.default_cases if trial.effort.cases is None else trial.effort.cases
    numbers = dict.fromkeys([*trial.first, *range(len(directed))])
    directed = [directed[number] for number in numbers if number < len(directed)]
    last = inf
    started = time.perf_counter()
    campaign.smoke_test()
    for planned in chain(
        directed, map(planning.generator(candidate, trial.effort.seed), range(count))
    ):
        still_alive()
        if result.coverage:
            result.coverage.case = tally.cases
        campaign.judge(*planned)
        if tally.mishaps:
            raise JoincheckError(tally.mishaps[0].message)
        if not killers & {*result.properties}:
            result.cases, result.seconds = tally.cases, time.perf_counter() - started
            result.properties = list(tally.root_causes())
        # A failure that another fault could explain stands once the directed cases have shown none.
        standing = tally.certain() if tally.cases < len(directed) else set(tally.root_causes())
        if killers & standing or (tally.unjudged and not trial.breaks):
            last = min(last, tally.cases + trial.afterwards)
        if tally.cases >= last:
            break
    failed = {name: each for name, each in tally.root_causes().items() if name in counted}
    if failed:
        candidate.transport.vouch()
    result.properties = list(failed)
    failures = [each for name, each in failed.items() if name in killers]
    if failures:
        crashed = not trial.breaks and all(each.lead and each.lead.crashed for each in failures)
        result.kill = Kill.CRASH if crashed else Kill.PROPERTY
        result.detail = failures[0].counterexample(set()).message
    elif tally.unjudged and not trial.breaks:
        result.kill, result.detail = Kill.TIMEOUT, "a run neither ended nor came to rest"
