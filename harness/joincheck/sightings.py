"""A failure as plain data, which can travel between processes."""

from typing import NamedTuple

from joincheck.case import Case, Schedule
from joincheck.evidence import Counterexample

Rank = tuple[int, int, int]
"""A case's nodes, features and number. The least is the best to shrink, whoever found it first."""


class Lead(NamedTuple):
    """What it takes to find a failure again."""

    case: Case
    seed: int
    """Of the exploration that found it."""
    schedules: tuple[Schedule, ...]
    crashed: bool


class Witness(NamedTuple):
    unless: frozenset[str]
    counterexample: Counterexample


class Sighting(NamedTuple):
    property: str
    unless: frozenset[str]
    """Properties whose fault would look the same."""
    borrowed: bool
    """Another property found it, in a run with this one's disturbance."""
    rank: Rank
    witnesses: tuple[Witness, ...]
    """The first needs no more in `unless` than the sighting does. A second is smaller."""
    lead: Lead | None = None
    """`None` once it has been shrunk."""

    def counterexample(self, failed: set[str]) -> Counterexample:
        """The smallest that is no symptom of another of these failures."""
        first, last = self.witnesses[0], self.witnesses[-1]
        return (last if last.unless.isdisjoint(failed - self.unless) else first).counterexample
