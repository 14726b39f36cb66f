"""Simple ways to pick the next move."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from random import Random

from joincheck.case import Gate, Move
from joincheck.running.driver import Chooser


def by_priority(order: Sequence[str], random: Random) -> Chooser:
    """Open the gate that comes first in `order`, after perhaps letting slower steps catch up.

    A step that is not in it comes anywhere, and an event only when nothing else can.
    """
    rank: dict[str, float] = defaultdict(lambda: random.uniform(-1, len(order)))
    rank.update({name: index for index, name in enumerate(order)})
    patient = random.random() < 0.5

    def choose(ready: list[Gate], can_wait: bool) -> Move:
        if can_wait and random.random() < (0.9 if patient else 0.2):
            return ()
        return (min(ready, key=lambda gate: rank[gate[0]] if gate[1] > 0 else len(order)),)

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
            possible = tuple(gate for gate in dict.fromkeys(move) if gate in ready)
            if possible or (can_wait and not move):
                return possible
        return (ready[0],)

    return choose
