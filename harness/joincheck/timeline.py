"""One run as a list of events, for reports to draw and compare."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    START = "start"
    SUCCESS = "success"
    FAILURE = "failure"
    TIMEOUT = "timeout"
    CANCELLATION = "cancellation"
    CUT_OFF = "cut-off"
    """A crash took the attempt with it."""
    REQUEST = "request"
    """The attempt was told to stop, and that did not decide its fate."""
    LATE = "late"
    """It answered after its fate was sealed."""
    RELEASE = "release"
    RETURN = "return"
    EXCEPTION = "exception"
    REWRITE = "rewrite"
    SIGNAL = "signal"
    NOTE = "note"
    SAVE = "save"


ENDINGS = frozenset({Kind.SUCCESS, Kind.FAILURE, Kind.TIMEOUT, Kind.CANCELLATION, Kind.CUT_OFF})
RELEASE = "release"
"""The subject of the final boundary."""

CRASH = "crash"
"""The subject of the signal that kills an executor and starts another."""


class Event(NamedTuple):
    moment: int
    instant: int
    ms: float
    kind: Kind
    subject: str
    """The node, for an event of an attempt. Otherwise the boundary, signal or note."""
    attempt: int = 0
    """From 1, or 0 if the event is the whole run's."""
    detail: str = ""
    """Such as the decision that was returned, or the key of a release."""
    data: bytes | None = None
    """A frozen object: a step's inputs, a released state, a result, or `before` and `after`."""


Timeline = tuple[Event, ...]
