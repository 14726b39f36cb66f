"""Reads a history that has restarts as that of one executor."""

from bisect import bisect
from dataclasses import replace

from joincheck.running.history import RESTART, History


def life_of(history: History, moment: int) -> int:
    return bisect(history.signalled(RESTART), moment)


def surviving(history: History) -> History:
    """Without calls that a later life made again, and releases that an earlier one had made.

    Whether it was right to repeat them is for the restart properties to say.
    """
    last_life = {each.node: life_of(history, each.started) for each in history.attempts}
    lives = [life_of(history, each.moment) for each in history.releases]
    return replace(
        history,
        attempts=[a for a in history.attempts if life_of(history, a.started) == last_life[a.node]],
        releases=[r for r, life in zip(history.releases, lives, strict=True) if life == lives[0]],
    )
