"""Plans few completion orders that between them show every order of every pair and triple.

Nodes are numbered by canonical position, and sets of nodes are bit sets.
"""

from collections.abc import Iterator
from random import Random

from joincheck_reference import Plan


def _members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class TripleCover:
    def __init__(self, plan: Plan, random: Random) -> None:
        self._plan, self._random = plan, random
        size = len(plan.order)
        self._end = 1 << size
        """An extra node that finishes last, which makes each pair a triple too."""
        self._ancestry = [plan.lineage[node.id] for node in plan.order]
        self._started = 0
        self._planned: list[str] = []
        self._pairs: list[tuple[int, int]] = []
        self._tried = [[0] * size for _ in range(size)]
        """`_tried[a][b]` holds each `c` for which a, b, c has been seen or planned."""

    def observe(self, started: list[str], finished: list[str]) -> None:
        position, known = self._plan.position, self._started
        for node in map(position.__getitem__, started):
            if not self._started >> node & 1:
                for other in _members(self._started):
                    self._pairs += [(node, other), (other, node)]
                self._started |= 1 << node
        if finished != self._planned or self._started != known:
            self._mark([position[name] for name in dict.fromkeys(finished)])

    def next_order(self) -> list[str] | None:
        """An order that has as many new triples as fit together, or `None` if none is left.

        What is planned counts as tried: a barrier or a worker limit may make it unreachable.
        """
        no_later = list(self._ancestry)  # for each node: itself, and those that must precede it
        tried, everyone, still_open = self._tried, self._started | self._end, []
        self._pairs.sort(key=lambda _: self._random.random())
        for pair in self._pairs:
            a, b = pair
            # Each `c` for which a, b, c is new, and possible.
            untried = everyone & ~(tried[a][b] | self._ancestry[a] | self._ancestry[b])
            if untried and not self._ancestry[a] >> b & 1:
                still_open.append(pair)
                if not no_later[a] >> b & 1 and (untried := untried & ~(no_later[a] | no_later[b])):
                    _put_before(no_later, a, 1 << b)
                    _put_before(no_later, b, untried)
        self._pairs = still_open
        if not still_open:
            return None
        order = sorted(range(len(no_later)), key=[*map(int.bit_count, no_later)].__getitem__)
        self._mark([node for node in order if self._started >> node & 1])
        self._planned = [self._plan.order[node].id for node in order]
        return self._planned

    def _mark(self, order: list[int]) -> None:
        later = self._end
        for index in reversed(range(len(order))):
            b = order[index]
            for a in order[:index]:
                self._tried[a][b] |= later
            later |= 1 << b


def _put_before(no_later: list[int], first: int, others: int) -> None:
    earlier = no_later[first]
    for node, before in enumerate(no_later):
        if before & others:
            no_later[node] = before | earlier
