"""Judges one executor on case after case, and keeps the score."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from random import Random

from joincheck import strategies
from joincheck.candidate import Candidate
from joincheck.case import Schedule
from joincheck.casefile import CaseFile
from joincheck.confirming import stands
from joincheck.corpus import Planned, directed_settings
from joincheck.errors import AdapterError, InputError, Mishap, suggestion
from joincheck.evidence import Counterexample
from joincheck.features import features_used
from joincheck.forms import in_any_form
from joincheck.generation.sampling import sample
from joincheck.generation.scripts import plain_case
from joincheck.judging.judge import Failure, Judge
from joincheck.properties import PROPERTIES
from joincheck.properties.base import Property
from joincheck.report import MishapRecord, Report
from joincheck.scheduling.explore import Exploration, Reach
from joincheck.setting import Setting
from joincheck.tally import Tally
from joincheck_reference import Graph, Node

MAX_MISHAPS = 3


class Campaign:
    def __init__(self, candidate: Candidate, seed: int, reach: Reach) -> None:
        self.candidate, self.seed, self.reach = candidate, seed, reach
        self.tally = Tally(candidate.promises)
        self.mishaps: list[MishapRecord] = []

    @property
    def given_up(self) -> bool:
        return len(self.mishaps) >= MAX_MISHAPS

    def subjects(self, only: Iterable[str] = ()) -> list[Property]:
        profile = self.candidate.promises.profile
        known = {name: each for name, each in PROPERTIES.items() if each.belongs_to(profile)}
        names = {only} if isinstance(only, str) else set(only)
        for name in sorted(names - known.keys()):
            raise InputError(f"{profile} has no property {name!r}.{suggestion(name, known)}")
        return [each for name, each in known.items() if name in names or not names]

    def fitting(self, given: CaseFile, source: object) -> Planned:
        """For a case that the user supplied. Its schedules may have other worker counts."""
        case, promises = given.case, self.candidate.promises
        setting = Setting(case, promises)
        limits = {each.max_parallel for each in given.schedules} - {case.graph.max_parallel}
        varied = (replace(case, graph=replace(case.graph, max_parallel=each)) for each in limits)
        for each in [setting, *(Setting(other, promises) for other in varied)]:
            if why := each.misfit():
                raise InputError(f"{source}: {self.candidate.name} cannot be judged on this: {why}")
        return Planned(setting, given.schedules)

    def directed(self) -> list[Planned]:
        most = self.candidate.transport.max_nodes
        fitting = directed_settings(self.candidate.promises)
        return [
            each for each in fitting if len(each.setting.nodes) <= most or each.setting.problems
        ]

    def case_count(self, cases: int | None) -> int:
        return self.candidate.transport.default_cases if cases is None else cases

    def generated(self, count: int, graph: Graph | None = None) -> Iterator[Planned]:
        promises, most = self.candidate.promises, self.candidate.transport.max_nodes
        if graph is None:
            features, profile, conflicts, *_ = promises
            cases = strategies.cases(features, profile=profile, conflicts=conflicts, max_nodes=most)
        else:
            cases = strategies.cases_for(graph, promises.features)
        if promises.apart:
            cases = cases.filter(
                lambda c: not any(map(features_used(c).issuperset, promises.apart))
            )
        for number, case in enumerate(sample(cases, self.seed, range(count))):
            if promises.forms:
                random = Random(f"{self.seed}/{number}")
                case = in_any_form(case, features_used(case), promises.forms, random)
            yield Planned(Setting(case, promises))

    def smoke_test(self) -> None:
        """An adapter that cannot run one plain step is broken, whatever its executor is like."""
        setting = Setting(plain_case(Graph((Node("a", writes=("x",)),))), self.candidate.promises)
        run = next(Exploration(self.candidate, setting, 0, Reach()).runs())
        if run.history.crash:
            raise AdapterError(
                f"{self.candidate.name} cannot run a graph of one step: {run.history.crash}"
            )

    def judge(
        self, setting: Setting, first: Sequence[Schedule] = (), counted: bool = True
    ) -> Judge:
        """Run a case under the schedules given, and then under the usual ones.

        One that is not `counted` can fail a property, but is no evidence for a pass.
        """
        seed = hash((self.seed, self.tally.cases))
        exploration, judge = Exploration(self.candidate, setting, seed, self.reach), Judge(setting)
        try:
            judge.twins = exploration.twins
            for run in chain(exploration.replay(first), exploration.runs()):
                judge.add(run)
        except Mishap as mishap:
            judge.unjudged += 1
            self._note(mishap, setting)
        for key, failure in list(judge.failures.items()):
            if self.tally.is_news(key, setting.case) and not self._stands(exploration, failure):
                del judge.failures[key]
                if not setting.has_timeouts:  # with them, shrunken time is the likely cause
                    self.tally.doubted.add(failure.property)
        if counted:
            self.tally.add(judge, seed, exploration.exhausted)
        else:
            self.tally.add_failures(judge, seed)
        return judge

    def _stands(self, exploration: Exploration, failure: Failure) -> bool:
        try:
            return stands(exploration, failure)
        except Mishap as mishap:
            self._note(mishap, exploration.setting)
            return False

    def _note(self, mishap: Mishap, setting: Setting) -> None:
        self.mishaps.append(MishapRecord(str(mishap), CaseFile(setting.case)))

    def report(self, subjects: Iterable[Property], found: dict[str, Counterexample]) -> Report:
        candidate, tally = self.candidate, self.tally
        if found:
            candidate.transport.vouch()
        return Report(
            invocation=candidate.invocation,
            executor_version=candidate.transport.version,
            transport=candidate.transport.name,
            features=candidate.promises.features,
            profile=candidate.promises.profile,
            seed=self.seed,
            cases=tally.cases,
            runs=tally.runs,
            unjudged_runs=tally.unjudged,
            properties={each.id: tally.result(each, found.get(each.id)) for each in subjects},
            other_failures=tuple(name for name in tally.root_causes() if name not in found),
            mishaps=tuple(self.mishaps),
            complete=not self.given_up,
            planned=tally.cases,
        )
