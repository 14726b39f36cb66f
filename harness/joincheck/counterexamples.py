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
from joincheck.tally import Sighting
from joincheck_reference.values import thaw

CONFIRMATIONS = 8
"""Replays that must all fail. A coin toss in the executor passes them once in 256."""


class _OutOfTime(Exception):
    pass


class Hunt:
    """Looks for one property's failure again, and does not settle for a symptom of another."""

    def __init__(
        self, candidate: Candidate, reach: Reach, sighting: Sighting, failed: set[str]
    ) -> None:
        self._candidate, self._reach = candidate, reach
        self._best = sighting
        self._other_faults = failed - sighting.failure.violation.unless

    def counterexample(self) -> Counterexample:
        deterministic = True
        with suppress(Mishap, _OutOfTime):  # what has been found so far still stands
            deterministic = self._repeats()
            if deterministic:
                shrink(self._best.case, self._fails, self._reach.keep_graph)
                deterministic = self._repeats()
        return describe(self._best.case, self._best.failure, deterministic)

    def _repeats(self) -> bool:
        exploration = self._explore(self._best.case)
        if needs_confirming(exploration, self._best.failure):
            return True  # it was replayed when it was found
        replays = (
            exploration.replay(self._schedules(self._best.case)) for _ in range(CONFIRMATIONS)
        )
        return all(self._find(exploration, runs) for runs in replays)

    def _schedules(self, case: Case) -> list[Schedule]:
        """A run that had its graph's worker count has that of this case's graph."""
        return [
            run.schedule._replace(max_parallel=case.graph.max_parallel)
            if run.workers == run.setting.case.graph.max_parallel
            else run.schedule
            for run in self._best.failure.runs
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
            self._best = Sighting(case, self._best.seed, failure)
        return failure is not None

    def _explore(self, case: Case) -> Exploration:
        setting = Setting(case, self._candidate.promises)
        return Exploration(self._candidate, setting, self._best.seed, self._reach)

    def _find(self, exploration: Exploration, runs: Iterable[Run]) -> Failure | None:
        judge = Judge(exploration.setting, exploration.twins)
        for run in runs:
            judge.add(run)
            for (name, unless), failure in judge.failures.items():
                if name == self._best.failure.property and unless.isdisjoint(self._other_faults):
                    return failure if stands(exploration, failure) else None
        return None


def describe(case: Case, failure: Failure, deterministic: bool = True) -> Counterexample:
    schedules = tuple(run.schedule for run in failure.runs)
    limits = {each.max_parallel for each in schedules}
    if len(limits) == 1:
        case = replace(case, graph=replace(case.graph, max_parallel=schedules[0].max_parallel))
    message = failure.violation.message
    saved = CaseFile(case, schedules, failure.property, message)
    runs = tuple(summary_of(run, name_limit=len(limits) > 1) for run in failure.runs)
    return Counterexample(message, saved, runs, deterministic)


def summary_of(run: Run, name_limit: bool = True) -> RunSummary:
    state = thaw(run.state or b"null")
    return RunSummary(narrate(run, name_limit), run.decision, state, run.cause, timeline_of(run))
