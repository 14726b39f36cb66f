"""An overlap is a conflict, unless a reducer folds it or one join owns both of its writes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import product

from .bitsets import BitSet, union
from .model import Node
from .overlaps import Clash, Overlaps
from .paths import PathIndex, prefixes


def unexcused(overlaps: Overlaps, reduced: Collection[str]) -> Overlaps:
    order = overlaps.order
    unreduced = overlaps.at(lambda outer, inner: outer != inner or inner not in reduced)
    if not unreduced:
        return unreduced
    fellows = _fellow_feeders(order)
    writers = PathIndex((index, path) for index, node in enumerate(order) for path in node.writes)

    def joined(clash: Clash) -> BitSet:
        """The outer nodes whose writes go to one join with the inner node's."""
        inner = order[clash.inner]
        feeders = union(fellows[inner.id, path] for path in prefixes(clash.outer_path))
        return feeders & writers.at(clash.outer_path) if clash.inner_path in inner.writes else 0

    return Overlaps(order, (each.without(joined(each)) for each in unreduced.clashes))


def _fellow_feeders(order: Sequence[Node]) -> defaultdict[tuple[str, str], BitSet]:
    """For a node and a path: the feeders of each join that it feeds, and that owns the path."""
    position = {node.id: index for index, node in enumerate(order)}
    fellows: defaultdict[tuple[str, str], BitSet] = defaultdict(int)
    for join in (node for node in order if node.joins):
        feeders = union(1 << position[name] for name in join.feeders)
        for each in product(join.feeders, join.joins):
            fellows[each] |= feeders
    return fellows
