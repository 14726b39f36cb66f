"""Judges one executor on case after case, in this process."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from joincheck.candidate import Candidate
from joincheck.case import Schedule
from joincheck.casefile import CaseFile
from joincheck.confirming import stands
from joincheck.counterexamples import lead_of, witness_of
from joincheck.errors import AdapterError, Mishap
from joincheck.generation.scripts import plain_case
from joincheck.judging.judge import Failure, Judge
from joincheck.report import MishapRecord
from joincheck.scheduling.explore import Exploration, Reach
from joincheck.setting import Setting
from joincheck.sightings import Sighting
from joincheck.tally import Tally
from joincheck_reference import Graph, Node


class Campaign:
    def __init__(self, candidate: Candidate, seed: int, reach: Reach) -> None:
        self.candidate, self.seed, self.reach = candidate, seed, reach
        self.tally = Tally()

    def smoke_test(self) -> None:
        """An adapter that cannot run one plain step is broken, whatever its executor is like."""
        setting = Setting(plain_case(Graph((Node("a", writes=("x",)),))), self.candidate.promises)
        run = next(Exploration(self.candidate, setting, 0, Reach()).runs())
        if run.history.crash:
            raise AdapterError(
                f"{self.candidate.name} cannot run a graph of one step: {run.history.crash}"
            )

    def judge(
        self,
        setting: Setting,
        first: Sequence[Schedule] = (),
        number: int | None = None,
        only_news: bool = True,
    ) -> Tally:
        """Run a case under the schedules given, and then under the usual ones, and add it up.

        Its `number` decides those schedules. What is returned is this case's tally. With
        `only_news`, that leaves out the failures of which the campaign has a better sighting.
        """
        number = self.tally.cases if number is None else number
        seed = hash((self.seed, number))
        exploration, judge = Exploration(self.candidate, setting, seed, self.reach), Judge(setting)
        part = Tally(cases=1, stopped_states=judge.stopped_states)
        try:
            judge.twins = exploration.twins
            for run in chain(exploration.replay(first), exploration.runs()):
                judge.add(run)
        except Mishap as mishap:
            judge.unjudged += 1
            _note(part, mishap, setting)
        part.runs, part.unjudged = judge.runs, judge.unjudged
        part.exercised = Counter(judge.exercised)
        part.exhausted = part.exercised if exploration.exhausted else part.exhausted
        rank = len(setting.case.graph.nodes), len(setting.used), number
        for key, failure in judge.failures.items():
            is_wanted = not only_news or self.tally.is_news(key, rank)
            if is_wanted and _stands(part, exploration, failure):
                shown, lead = witness_of(setting.case, failure), lead_of(seed, failure)
                part.sightings[key] = Sighting(*key, failure.borrowed, rank, (shown,), lead)
        self.tally.add(part)
        return part


def _stands(part: Tally, exploration: Exploration, failure: Failure) -> bool:
    try:
        if stands(exploration, failure):
            return True
    except Mishap as mishap:
        _note(part, mishap, exploration.setting)
    if not exploration.setting.has_timeouts:  # with them, shrunken time is the likely cause
        part.doubted.add(failure.property)
    return False


def _note(part: Tally, mishap: Mishap, setting: Setting) -> None:
    part.mishaps.append(MishapRecord(str(mishap), CaseFile(setting.case)))
