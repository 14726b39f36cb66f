"""What the harness saw during one run, as plain data.

A *moment* numbers the events of a run in order. An *instant* is everything between two idle
points: within one, the executor may not yet have noticed all that was delivered to it.
"""

import sys
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from joincheck.case import Answer, Move
from joincheck_reference import Decision
from joincheck_reference.values import Json

NEVER = sys.maxsize
"""The moment of what did not happen. It comes after all others."""

FINAL_BOUNDARY = "final"
RESTART, REDELIVERY = "restart", "redelivery"
IGNORED_CANCELLATIONS = 3
ROUNDING_MS = 1.0


class Fate(Enum):
    PENDING = "pending"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    TIMED_OUT = "timed out"
    CANCELLED = "cancelled"

    __hash__ = object.__hash__  # Enum's own is written in Python, and fates are hashed often


class Finish(Enum):
    """Why the harness stopped watching."""

    QUIET = "no gate and no timer was left"
    HORIZON = "only timers fired, for an hour of virtual time"
    RUNAWAY = "it kept calling steps"
    RESTLESS = "it never came to rest"
    OVERTAKEN = "in real time, a deadline passed before the harness could answer"


@dataclass(slots=True, eq=False)
class Attempt:
    node: str
    number: int
    """Counts the calls of this node, from 1."""
    answer: Answer
    inputs: bytes
    started: int
    started_ms: float
    fate: Fate = Fate.PENDING
    ended: int = NEVER
    """When its fate was sealed. A step that ignores cancellation or answers late goes on."""
    cancelled: int = NEVER
    answered: int = NEVER
    cancellations: int = 0
    extras: Json = None
    """Its item and its answers, once an observer has set them apart from its inputs."""

    @property
    def persists(self) -> bool:
        """Whether it goes on although cancelled. It gives in to anyio, which never stops."""
        return self.answer.ignores_cancel and self.cancellations <= IGNORED_CANCELLATIONS


class Release(NamedTuple):
    moment: int
    state: bytes
    boundary: str = FINAL_BOUNDARY
    key: str | None = None


class Note(NamedTuple):
    moment: int
    kind: str
    data: Json


class Result(NamedTuple):
    """What `run` returned."""

    moment: int
    decision: Decision
    state: bytes | None
    cause: str | None
    accounts: bytes | None
    """The errors, receipt and trace that its features call for."""


class Rewrite(NamedTuple):
    """An object that was released or returned was found changed."""

    what: str
    before: bytes
    after: bytes


@dataclass(slots=True, eq=False)
class History:
    attempts: list[Attempt]
    releases: list[Release]
    notes: list[Note]
    """What else the executor told the world: reservations, holds, saves and so on."""
    signals: list[Note]
    """What befell it: events, redeliveries and restarts."""
    moves: list[Move]
    instant: list[int]
    """The instant of each moment."""
    ms: list[float]
    """The time of each moment."""
    clock_instants: set[int]
    """The instants that began with the clock moving, not with a gate opening."""
    result: Result | None = None
    crash: str | None = None
    """The exception that escaped from the adapter."""
    rewrite: Rewrite | None = None
    finish: Finish = Finish.QUIET
    hurried: bool = False
    """A gate was opened after an earlier one, while a timer of the executor was still pending."""
    early_share: float = 0.0
    """By how much of its length a timer may fire early. Above 0 only in real time."""

    def noted(self, *kinds: str) -> list[Note]:
        return [each for each in self.notes if each.kind in kinds]

    def signalled(self, kind: str) -> list[int]:
        return [each.moment for each in self.signals if each.kind == kind]

    def openings(self, boundary: str = FINAL_BOUNDARY) -> list[Release]:
        return [each for each in self.releases if each.boundary == boundary]

    def earliest(self, length_ms: float) -> float:
        """A timer of this length that fires after so long is on time."""
        return length_ms * (1 - self.early_share) - ROUNDING_MS

    def instant_of(self, moment: int) -> int:
        return NEVER if moment == NEVER else self.instant[moment]

    def well_after(self, moment: int, earlier: int) -> bool:
        """Whether an idle point lies between them, so that the executor knew of the earlier."""
        return self.instant_of(moment) > self.instant_of(earlier)

    def by_clock(self, moment: int) -> bool:
        return moment != NEVER and self.instant[moment] in self.clock_instants

    def same_instant(self, left: int, right: int) -> bool:
        return NEVER not in (left, right) and self.instant[left] == self.instant[right]
