"""Simple ways to pick the next move."""

from collections.abc import Iterable, Sequence
from itertools import count
from random import Random

from joincheck.case import Gate, Move
from joincheck.running.driver import Chooser


class _Ranks(dict[Gate, float]):
    def __init__(self, order: Sequence[str], random: Random) -> None:
        self._random, self._last = random, len(order)
        self._of_steps: dict[str, float] = dict(zip(order, count()))

    def __missing__(self, gate: Gate) -> float:
        name, number = gate
        if number > 0 and name not in self._of_steps:
            self._of_steps[name] = self._random.uniform(-1, self._last)
        return self.setdefault(gate, self._of_steps[name] if number > 0 else self._last)


def by_priority(order: Sequence[str], random: Random) -> Chooser:
    """Open the gate that comes first in `order`, after perhaps letting slower steps catch up.

    A step that is not in it comes anywhere, and an event only when nothing else can.
    """
    rank = _Ranks(order, random).__getitem__
    patient = random.random() < 0.5

    def choose(ready: list[Gate], can_wait: bool) -> Move:
        if can_wait and random.random() < (0.9 if patient else 0.2):
            return ()
        return (min(ready, key=rank),)

    return choose


def all_at_once(ready: list[Gate], can_wait: bool) -> Move:
    return tuple(ready)


def all_at_once_reversed(ready: list[Gate], can_wait: bool) -> Move:
    return tuple(reversed(ready))


def in_random_groups(random: Random) -> Chooser:
    def choose(ready: list[Gate], can_wait: bool) -> Move:
        if can_wait and random.random() < 0.5:
            return ()
        return tuple(random.sample(ready, min(len(ready), random.choice((1, 2, 2, 3, len(ready))))))

    return choose


def interrupting(choose: Chooser, after: int) -> Chooser:
    """Make that many moves, and from then on send each event as soon as it can be sent."""
    moves = count()

    def interrupt(ready: list[Gate], can_wait: bool) -> Move:
        if next(moves) >= after and ready[-1][1] <= 0:
            return (ready[-1],)
        return choose(ready, can_wait)

    return interrupt


def following(moves: Iterable[Move]) -> Chooser:
    """Repeat recorded moves, as far as the executor still offers them."""
    remaining = iter(moves)

    def choose(ready: list[Gate], can_wait: bool) -> Move:
        for move in remaining:
            offered = set(ready) if len(move) > 1 else ready
            possible = tuple(gate for gate in dict.fromkeys(move) if gate in offered)
            if possible or (can_wait and not move):
                return possible
        return (ready[0],)

    return choose
