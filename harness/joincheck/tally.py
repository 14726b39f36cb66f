"""Adds up judged cases, and tells root causes from their consequences.

The sum does not depend on the order or the grouping of its parts, so work can be split anyhow.
"""

from collections import Counter
from dataclasses import dataclass, field

from joincheck.properties import PROPERTIES
from joincheck.report import MishapRecord
from joincheck.sightings import Rank, Sighting

MAX_MISHAPS = 3

Key = tuple[str, frozenset[str]]
"""A property, and the others that could explain its failure."""


@dataclass(slots=True)
class Tally:
    cases: int = 0
    runs: int = 0
    unjudged: int = 0
    exercised: Counter[str] = field(default_factory=Counter)
    exhausted: Counter[str] = field(default_factory=Counter)
    stopped_states: set[bool] = field(default_factory=set)
    doubted: set[str] = field(default_factory=set)
    """Properties with a failure that could not be confirmed."""
    mishaps: list[MishapRecord] = field(default_factory=list)
    sightings: dict[Key, Sighting] = field(default_factory=dict)

    def add(self, other: "Tally") -> None:
        self.cases += other.cases
        self.runs += other.runs
        self.unjudged += other.unjudged
        self.exercised.update(other.exercised)
        self.exhausted.update(other.exhausted)
        self.stopped_states |= other.stopped_states
        self.doubted |= other.doubted
        self.mishaps += other.mishaps
        for key, sighting in other.sightings.items():
            if self.is_news(key, sighting.rank):
                self.sightings[key] = sighting

    def is_news(self, key: Key, rank: Rank) -> bool:
        return key not in self.sightings or rank <= self.sightings[key].rank

    @property
    def given_up(self) -> bool:
        return len(self.mishaps) >= MAX_MISHAPS

    def certain(self) -> set[str]:
        """The properties that have failed in a way that no other fault could explain."""
        return {name for name, unless in self.sightings if not unless}

    def root_causes(self) -> dict[str, Sighting]:
        """Each failed property, with its smallest failure that the others do not explain."""
        certain, failed = self.certain(), self.certain()
        seen = {name for name, _ in self.sightings}
        suspects = [name for name in PROPERTIES if name in seen]
        while suspects := [n for n in suspects if n not in failed and self.unexplained(n, failed)]:
            # One that no other suspect could explain goes first.
            clear = (n for n in suspects if self.unexplained(n, failed.union(suspects) - {n}))
            failed.add(next(clear, suspects[0]))
        return {
            name: (self.unexplained(name, failed) or self.unexplained(name, certain))[0]
            for name in PROPERTIES
            if name in failed
        }

    def contenders(self, name: str) -> list[Sighting]:
        """The failures that may be the property's root cause, once other tallies are added."""
        found: list[Sighting] = []
        for each in self.unexplained(name, self.certain()):
            if not any(better.unless <= each.unless for better in found):
                found.append(each)
        return found

    def unexplained(self, name: str, failed: set[str]) -> list[Sighting]:
        """The best first."""
        own = (each for each in self.sightings.values() if each.property == name)
        return sorted((each for each in own if each.unless.isdisjoint(failed)), key=_preference)


def _preference(sighting: Sighting) -> tuple[int, int, int, int, list[str]]:
    nodes, features, number = sighting.rank
    return nodes, features, len(sighting.unless), number, sorted(sighting.unless)
