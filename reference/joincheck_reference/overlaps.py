"""Pairs of nodes that change overlapping paths."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .bitsets import BitSet, members, union
from .model import Node


class Overlap(NamedTuple):
    """Two nodes change overlapping paths. `outer_path` is a prefix of `inner_path`."""

    outer: Node
    outer_path: str
    inner: Node
    inner_path: str


class Clash(NamedTuple):
    """Overlaps that differ only in their outer node. It gives nodes by their positions."""

    outers: BitSet
    outer_path: str
    inner: int
    inner_path: str

    @property
    def nodes(self) -> BitSet:
        return self.outers | 1 << self.inner

    def without(self, outers: BitSet) -> "Clash":
        return self._replace(outers=self.outers & ~outers)


class Overlaps(Iterable[Overlap]):
    """Lists its pairs only on demand, since n writers of one path make n * (n - 1) / 2."""

    def __init__(self, order: Sequence[Node], clashes: Iterable[Clash]) -> None:
        self.order = order
        self.clashes = [each for each in clashes if each.outers]

    def __bool__(self) -> bool:
        return bool(self.clashes)

    def __iter__(self) -> Iterator[Overlap]:
        for outers, outer_path, inner, inner_path in self.clashes:
            for outer in members(outers):
                yield Overlap(self.order[outer], outer_path, self.order[inner], inner_path)

    @property
    def nodes(self) -> BitSet:
        return union(each.nodes for each in self.clashes)

    def at(self, test: Callable[[str, str], bool]) -> "Overlaps":
        """Those whose outer and inner path pass the test."""
        return Overlaps(self.order, (e for e in self.clashes if test(e.outer_path, e.inner_path)))

    def among(self, test: Callable[[Node], bool]) -> "Overlaps":
        """Those of which both nodes pass the test."""
        if not self:
            return self
        unfit = union(1 << each for each in members(self.nodes) if not test(self.order[each]))
        kept = (each.without(unfit) for each in self.clashes if not unfit >> each.inner & 1)
        return Overlaps(self.order, kept)
