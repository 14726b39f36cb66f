"""From a failure to a counterexample: confirmed, shrunk, and confirmed again."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from joincheck.candidate import Candidate
from joincheck.case import Case, Schedule
from joincheck.casefile import CaseFile
from joincheck.confirming import needs_confirming, stands
from joincheck.errors import Mishap
from joincheck.evidence import Counterexample, RunSummary
from joincheck.fairness import case_objections
from joincheck.judging.chronicle import timeline_of
from joincheck.judging.judge import Failure, Judge
from joincheck.judging.narrate import narrate
from joincheck.judging.observe import Run
from joincheck.scheduling.explore import Exploration, Reach
from joincheck.setting import Setting
from joincheck.shrinking import shrink
from joincheck.sightings import Lead, Sighting, Witness
from joincheck_reference.values import thaw

CONFIRMATIONS = 8
"""Replays that must all fail. A coin toss in the executor passes them once in 256."""


class _OutOfTime(Exception):
    pass


def shrunk(candidate: Candidate, reach: Reach, sighting: Sighting) -> Sighting:
    """A smaller case may fail in a way that a further fault would explain.

    Whether that fault exists may be known only to another shard. So the smallest of either kind
    is kept, and the report chooses.
    """
    hunt = _Hunt(candidate, reach, sighting)
    witnesses = [hunt.smallest(sighting.unless)]
    if hunt.passed_one_over:
        witnesses.append(hunt.smallest(None))
    return sighting._replace(witnesses=tuple(witnesses), lead=None)


class _Hunt:
    """Looks for one property's failure again."""

    def __init__(self, candidate: Candidate, reach: Reach, sighting: Sighting) -> None:
        assert sighting.lead is not None
        self._candidate, self._reach, self._property = candidate, reach, sighting.property
        self._lead, self._best = sighting.lead, sighting.witnesses[0]
        self._excuses: frozenset[str] | None = None
        self.passed_one_over = False

    def smallest(self, excuses: frozenset[str] | None) -> Witness:
        """Of those that no property but these could explain, or else of all."""
        self._excuses, deterministic = excuses, True
        with suppress(Mishap, _OutOfTime):  # what has been found so far still stands
            deterministic = self._repeats()
            if deterministic:
                shrink(self._lead.case, self._fails, self._reach.keep_graph)
                deterministic = self._repeats()
        unless, found = self._best
        return Witness(unless, replace(found, deterministic=deterministic))

    def _repeats(self) -> bool:
        exploration = self._explore(self._lead.case)
        if needs_confirming(exploration, self._property, self._lead.crashed):
            return True  # it was replayed when it was found
        replays = (exploration.replay(self._lead.schedules) for _ in range(CONFIRMATIONS))
        return all(self._find(exploration, runs) for runs in replays)

    def _schedules(self, case: Case) -> list[Schedule]:
        """A run that had its graph's worker count has that of this case's graph."""
        return [
            each._replace(max_parallel=case.graph.max_parallel)
            if each.max_parallel == self._lead.case.graph.max_parallel
            else each
            for each in self._lead.schedules
        ]

    def _fails(self, case: Case) -> bool:
        if self._reach.is_out_of_time():
            raise _OutOfTime
        exploration = self._explore(case)
        if any(case_objections(case)) or exploration.setting.misfit():
            return False
        failure = self._find(exploration, exploration.runs())
        # A failure that takes a rare schedule is more likely under the one that showed it.
        failure = failure or self._find(exploration, exploration.replay(self._schedules(case)))
        if failure:
            self._lead, self._best = lead_of(self._lead.seed, failure), witness_of(case, failure)
        return failure is not None

    def _explore(self, case: Case) -> Exploration:
        setting = Setting(case, self._candidate.promises)
        return Exploration(self._candidate, setting, self._lead.seed, self._reach)

    def _find(self, exploration: Exploration, runs: Iterable[Run]) -> Failure | None:
        judge = Judge(exploration.setting, exploration.twins)
        for run in runs:
            judge.add(run)
            for (name, unless), failure in judge.failures.items():
                if name == self._property and (self._excuses is None or unless <= self._excuses):
                    return failure if stands(exploration, failure) else None
        self.passed_one_over |= any(name == self._property for name, _ in judge.failures)
        return None


def lead_of(seed: int, failure: Failure) -> Lead:
    first, schedules = failure.runs[0], tuple(run.schedule for run in failure.runs)
    return Lead(first.setting.case, seed, schedules, bool(first.history.crash))


def witness_of(case: Case, failure: Failure) -> Witness:
    schedules = tuple(run.schedule for run in failure.runs)
    limits = {each.max_parallel for each in schedules}
    if len(limits) == 1:
        case = replace(case, graph=replace(case.graph, max_parallel=schedules[0].max_parallel))
    message = failure.violation.message
    saved = CaseFile(case, schedules, failure.property, message)
    runs = tuple(summary_of(run, name_limit=len(limits) > 1) for run in failure.runs)
    return Witness(failure.violation.unless, Counterexample(message, saved, runs))


def summary_of(run: Run, name_limit: bool = True) -> RunSummary:
    state = thaw(run.state or b"null")
    return RunSummary(narrate(run, name_limit), run.decision, state, run.cause, timeline_of(run))
