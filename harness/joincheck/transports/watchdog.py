"""Interrupts code that holds the main thread for too long."""

import signal
import threading
from math import inf
from time import monotonic
from types import FrameType

from joincheck.errors import describe_frame


class Stuck(SystemExit):
    """A `SystemExit`, because that is what asyncio lets out of a task."""


class Watchdog:
    """Add one to `beats` before each piece of work, and one after it.

    It needs signals, so it does nothing on Windows or outside the main thread.
    """

    def __init__(self, patience: float) -> None:
        self.beats = 0
        self._patience = patience
        self._seen = 0, 0.0
        self._armed = False

    def arm(self) -> None:
        in_main = threading.current_thread() is threading.main_thread()
        if not in_main or self._patience == inf:
            return
        # A timer that is already running belongs to someone else, such as pytest-timeout.
        if hasattr(signal, "setitimer") and not signal.getitimer(signal.ITIMER_REAL)[0]:
            self._previous = signal.signal(signal.SIGALRM, self._look)
            signal.setitimer(signal.ITIMER_REAL, self._patience / 10, self._patience / 10)
            self._armed = True

    def disarm(self) -> None:
        if self._armed:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, self._previous)
            self._armed = False

    def _look(self, number: int, frame: FrameType | None) -> None:
        now = monotonic()
        beats, since = self._seen
        if self.beats % 2 == 0 or self.beats != beats:
            self._seen = self.beats, now
        elif now - since >= self._patience:
            raise Stuck(f"ran for {self._patience:g} s without awaiting{describe_frame(frame)}")
