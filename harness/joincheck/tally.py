"""Adds up the judged cases of a campaign, and tells root causes from their consequences."""

from collections import Counter
from typing import NamedTuple, Self

from joincheck.case import Case
from joincheck.evidence import Counterexample
from joincheck.features import features_used
from joincheck.judging.judge import Failure, Judge
from joincheck.properties import PROPERTIES
from joincheck.properties.base import Property
from joincheck.report import PropertyResult, Verdict
from joincheck.setting import Promises


class Sighting(NamedTuple):
    case: Case
    seed: int
    """Of the exploration that found it."""
    failure: Failure

    @property
    def size(self) -> tuple[int, int]:
        return _size(self.case)


def _size(case: Case) -> tuple[int, int]:
    return len(case.graph.nodes), len(features_used(case))


class Tally:
    def __init__(self, promises: Promises) -> None:
        self.cases = self.runs = self.unjudged = 0
        self.doubted: set[str] = set()
        """Properties with a failure that could not be confirmed."""
        self._promises = promises
        self._exercised: Counter[str] = Counter()
        self._exhausted: Counter[str] = Counter()
        self._stopped_states: set[bool] = set()
        self._smallest: dict[tuple[str, frozenset[str]], Sighting] = {}

    @classmethod
    def of(cls, judge: Judge) -> Self:
        tally = cls(judge.setting.promises)
        tally.add(judge, 0, exhausted=False)
        return tally

    def add(self, judge: Judge, seed: int, exhausted: bool) -> None:
        self.cases += 1
        self.runs += judge.runs
        self.unjudged += judge.unjudged
        self._exercised.update(judge.exercised)
        self._exhausted.update(judge.exercised if exhausted else ())
        self._stopped_states |= judge.stopped_states
        self.add_failures(judge, seed)

    def add_failures(self, judge: Judge, seed: int) -> None:
        for key, failure in judge.failures.items():
            if self.is_news(key, judge.setting.case):
                self._smallest[key] = Sighting(judge.setting.case, seed, failure)

    def is_news(self, key: tuple[str, frozenset[str]], case: Case) -> bool:
        known = self._smallest.get(key)
        if known is None:
            return True
        return len(case.graph.nodes) <= len(known.case.graph.nodes) and _size(case) < known.size

    @property
    def has_failures(self) -> bool:
        return bool(self._smallest)

    def certain(self) -> set[str]:
        """The properties that have failed in a way that no other fault could explain."""
        return {name for name, unless in self._smallest if not unless}

    def root_causes(self) -> dict[str, Sighting]:
        """Each failed property, with its smallest failure that the others do not explain."""
        failed = self.certain()
        while suspects := [
            n for n in PROPERTIES if n not in failed and self._unexplained(n, failed)
        ]:
            # One that no other suspect could explain goes first.
            others = failed.union(suspects)
            failed.add(
                next((n for n in suspects if self._unexplained(n, others - {n})), suspects[0])
            )
        return {
            name: min(self._unexplained(name, failed) or self._unexplained(name, set()), key=_rank)
            for name in PROPERTIES
            if name in failed
        }

    def sighting_of(self, name: str) -> dict[str, Sighting]:
        """The property's first failure, whatever else might explain it."""
        sightings = self._unexplained(name, set())
        return {name: sightings[0]} if sightings else {}

    def _unexplained(self, name: str, failed: set[str]) -> list[Sighting]:
        return [
            sighting
            for (owner, unless), sighting in self._smallest.items()
            if owner == name and unless.isdisjoint(failed)
        ]

    def _masks(self, name: str) -> list[str]:
        """The failed properties that this one's own failures are left to."""
        own = (e.failure for e in self._unexplained(name, set()) if not e.failure.borrowed)
        return sorted(
            {mask for each in own for mask in each.violation.unless} & self.root_causes().keys()
        )

    def why_unsupported(self, subject: Property) -> str | None:
        if not subject.belongs_to(self._promises.profile):
            return f"the profile {self._promises.profile} does not have it"
        is_blind = subject.needs_stopped_state and self._stopped_states == {False}
        reason = subject.why_unsupported(self._promises)
        return reason or ("stopped runs return no state" if is_blind else None)

    def result(self, subject: Property, counterexample: Counterexample | None) -> PropertyResult:
        counts = self._exercised[subject.id], self._exhausted[subject.id]
        if counterexample:  # which may be a saved case, and uncounted
            return PropertyResult(Verdict.FAIL, counts[0] or 1, counts[1], None, counterexample)
        if reason := self.why_unsupported(subject):
            return PropertyResult(Verdict.UNSUPPORTED, reason=reason)
        if self.unjudged and subject.needs_every_run:
            reason = f"{self.unjudged} of the runs stayed busy or undecided, or were lost"
            return PropertyResult(Verdict.INCONCLUSIVE, *counts, reason=reason)
        if subject.id in self.doubted:
            reason = "it failed in real time, but not again with wider margins"
            return PropertyResult(Verdict.INCONCLUSIVE, *counts, reason=reason)
        if subject.feature and (masks := self._masks(subject.id)):
            reason = f"it broke, but the failure of {masks[0]} may be why"
            return PropertyResult(Verdict.INCONCLUSIVE, *counts, reason=reason)
        if not counts[0]:
            return PropertyResult(Verdict.INCONCLUSIVE, reason="no case reached the situation")
        return PropertyResult(Verdict.PASS, *counts)


def _rank(sighting: Sighting) -> tuple[int, ...]:
    return *sighting.size, len(sighting.failure.violation.unless)
