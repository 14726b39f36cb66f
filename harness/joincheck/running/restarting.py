"""Crashes an executor at any moment, and starts a fresh one on what it had saved.

An executor cannot be stopped in the middle of an instant. So it runs on to its idle point, and
what it did from the moment of the crash is struck from the history, its saves included.
"""

from collections.abc import Callable, Iterable

from joincheck.case import Move
from joincheck.running.driver import Execution
from joincheck.running.history import NEVER, RESTART, Fate, History, Note
from joincheck.running.stage import Stage


class Restarting:
    def __init__(self, stage: Stage, life: Callable[[], Execution], crashes: Iterable[int]) -> None:
        self._stage, self._new_life, self._crashes = stage, life, list(crashes)
        self._life = life()

    def begin(self) -> None:
        self._life.begin()
        self._crash_if_due()

    def open(self, gates: Move) -> None:
        self._life.open(gates)
        self._crash_if_due()

    def pass_time(self, limit_ms: float) -> bool:
        happened = self._life.pass_time(limit_ms)
        return self._crash_if_due() or happened

    def can_wait(self, limit_ms: float) -> bool:
        return self._life.can_wait(limit_ms)

    def has_timers(self) -> bool:
        return self._life.has_timers()

    def close(self) -> None:
        self._life.close()

    def _crash_if_due(self) -> bool:
        stage, history = self._stage, self._stage.history
        last = history.result.moment if history.result else stage.moments() - 1
        if history.crash or not self._crashes or self._crashes[0] > last:
            return False
        self._life.close()
        _strike_from(history, self._crashes.pop(0))
        restart = stage.new_life()
        history.signals.append(Note(restart, RESTART, {}))
        for attempt in history.attempts:
            if attempt.ended == NEVER:
                attempt.fate, attempt.ended, attempt.cancelled = Fate.CANCELLED, restart, restart
        self._life = self._new_life()
        self.begin()
        return True


def _strike_from(history: History, moment: int) -> None:
    moment = max([moment, *(each + 1 for each in history.signalled(RESTART))])
    del history.instant[moment:], history.ms[moment:]
    history.result = history.rewrite = None
    history.releases = [each for each in history.releases if each.moment < moment]
    history.notes = [each for each in history.notes if each.moment < moment]
    history.attempts = [each for each in history.attempts if each.started < moment]
    for attempt in history.attempts:
        for field in ("ended", "cancelled", "answered"):
            if getattr(attempt, field) >= moment:
                setattr(attempt, field, NEVER)
