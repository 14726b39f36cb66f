"""Lets time pass for an executor whose timers are all known."""

from collections.abc import Callable
from typing import Protocol

from joincheck.case import Move
from joincheck.running.driver import Restless
from joincheck.running.stage import Stage

EXACT_TICKS = 50
MAX_TICKS = 100_000


class OnVirtualClock(Protocol):
    """A run whose clock moves only when told to. The first three return when it is idle."""

    def begin(self) -> None: ...
    def open(self, gates: Move) -> None: ...
    def advance(self, to_ms: float) -> None: ...
    def next_timer_ms(self) -> float: ...
    def close(self) -> None: ...
    @property
    def has_timers(self) -> Callable[[], bool]: ...


class VirtualExecution:
    def __init__(self, stage: Stage, run: OnVirtualClock) -> None:
        self._stage, self._run = stage, run
        self.begin, self.open, self.close = run.begin, run.open, run.close
        self.has_timers = run.has_timers

    def can_wait(self, limit_ms: float) -> bool:
        return min(self._run.next_timer_ms(), self._stage.next_own_time()) <= limit_ms

    def pass_time(self, limit_ms: float) -> bool:
        stage, run = self._stage, self._run
        if not (stage.ready or stage.timed or self.has_timers()):
            return False
        own_time, moments = stage.next_own_time(), stage.moments()
        # A timer may fire late, so strides that double get past a heartbeat or a poller. Near a
        # deadline they would make a poller late, so there each timer fires on time.
        exact_until, stride = stage.deadlines_matter_until(), 1.0
        for tick in range(MAX_TICKS):
            timer = run.next_timer_ms()
            if min(timer, own_time) > limit_ms or stage.now_ms >= limit_ms:
                return False
            if tick >= EXACT_TICKS and stage.now_ms >= exact_until:
                stride *= 2
                timer = max(timer, stage.now_ms + stride)
            target = min(timer, own_time, limit_ms)
            stage.advance(target)
            run.advance(target)
            if target == own_time or stage.moments() > moments:
                return True
        raise Restless
