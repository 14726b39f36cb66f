"""Takes turns with the executor: whenever it is idle, opens gates or lets time pass."""

from collections.abc import Callable
from typing import Protocol

from joincheck.case import Gate, Move
from joincheck.running.history import Finish, History
from joincheck.running.stage import Stage

HORIZON_MS = 3_600_000
"""How long timers alone may keep a run going."""

HOLD_MS = 10_000
"""How far the clock may move while a gate could open instead."""

Chooser = Callable[[list[Gate], bool], Move]
"""Picks a move, given the gates that can open and whether time may pass instead.

The list is the stage's own, and must be neither changed nor kept.
"""


class Restless(Exception):
    """The executor does not come to rest."""


class Execution(Protocol):
    """One run of an executor, which reports to a `Stage`. A transport provides it.

    `begin`, `open` and `pass_time` return once the executor is idle again, or raise `Restless`.
    """

    def begin(self) -> None: ...

    def open(self, gates: Move) -> None: ...

    def can_wait(self, limit_ms: float) -> bool:
        """Whether anything could happen by that time, without a gate being opened."""

    def pass_time(self, limit_ms: float) -> bool:
        """Wait until something happens, but not beyond that time. False if nothing did."""

    def has_timers(self) -> bool: ...

    def close(self) -> None: ...


def drive(stage: Stage, execution: Execution, choose: Chooser) -> History:
    try:
        execution.begin()
        stage.history.finish = _play(stage, execution, choose)
    except Restless:
        stage.history.finish = Finish.RESTLESS
    finally:
        execution.close()
    if stage.overtaken:
        stage.history.finish = Finish.OVERTAKEN
    return stage.history


def _play(stage: Stage, execution: Execution, choose: Chooser) -> Finish:
    history = stage.history
    worth_waiting, opened_before = True, False
    while not stage.runaway:
        ready = stage.ready + stage.signals.ready() if stage.signals else stage.ready
        if not ready:
            if not execution.pass_time(stage.now_ms + HORIZON_MS):
                return Finish.HORIZON if execution.has_timers() else Finish.QUIET
            continue
        if history.result is None:
            has_timers = execution.has_timers()
            can_wait = worth_waiting and (has_timers or bool(stage.timed and stage.is_delayed()))
            if can_wait:
                limit = min(stage.now_ms + HOLD_MS, stage.latest_ms())
                can_wait = execution.can_wait(limit)
            move = choose(ready, can_wait)
            history.moves.append(move)
            if not move:
                worth_waiting = execution.pass_time(limit)
                continue
            if has_timers and opened_before:
                history.hurried = True
        else:
            move = (ready[0],)  # after the run has returned, just let late work finish
        worth_waiting = opened_before = True
        stage.open(move)
        execution.open(move)
    return Finish.RUNAWAY
