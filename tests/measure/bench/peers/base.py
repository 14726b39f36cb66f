"""What a set-up is, and the ways in which a step can pause so that a peer can reorder it.

A pace is called at the start of each run, and gives the `pause` that the run's steps await.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from math import log
from typing import NamedTuple

TICK = 1e-5
"""Virtual seconds. Far shorter than any timeout, so that a pause never makes a step late."""


class Setup(NamedTuple):
    name: str
    explore: Callable
    """`explore(test, runs, seed)` awaits `test(pause)` in each run. A failure is raised."""
    best: tuple[str, ...] = ()
    """The targets at which it is this peer's best, or level with it."""
    budget: int = 4
    """Runs for each graph, when looking for a counterexample."""

    @property
    def is_gated(self):
        return "gates" in self.name

    @property
    def overlaps_steps(self):
        return "no pause" not in self.name


async def _go_on():
    pass


def no_pause():
    """Steps never overlap, but a scheduler can still start them in any order."""
    return _go_on


def yields():
    return partial(asyncio.sleep, 0)


def delays(uniform):
    """Exponential, so that every pending step is as likely to be next, however long it has run."""
    return lambda: asyncio.sleep(-TICK * log(1 - uniform()))


def gates(choose):
    """joincheck's own method, written by hand. No peer offers it, but each allows it.

    A virtual timer fires only once the executor is idle. Then `choose(count)` picks one step.
    """
    loop, waiting = asyncio.get_running_loop(), []

    def open_one():
        gate = waiting.pop(choose(len(waiting)) if len(waiting) > 1 else 0)
        if not gate.cancelled():
            gate.set_result(None)
        if waiting:
            loop.call_later(TICK, open_one)

    def pause():
        if not waiting:
            loop.call_later(TICK, open_one)
        waiting.append(loop.create_future())
        return waiting[-1]

    return pause


def paced(test, pace):
    """The coroutine function of no arguments that the peers take."""

    async def main():
        await test(pace())

    return main
