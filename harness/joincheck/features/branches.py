from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.features.base import FurtherFeature, Picks, with_node
from joincheck_reference import Graph


class Branches(FurtherFeature):
    """Rewires the nodes as nested forks."""

    name = "branches"
    excludes = frozenset({"loops", "phases"})
    per_node = (("series", "parallel", "parallel"), range(1, 32))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        nodes = list(graph.nodes)

        def wire(start: int, end: int, after: tuple[str, ...]) -> tuple[str, ...]:
            """Gives the last nodes of this part."""
            if end - start == 1:
                nodes[start] = replace(nodes[start], depends_on=after)
                return (nodes[start].id,)
            middle = start + 1 + node_picks[end - 1][1] % (end - start - 1)
            first = wire(start, middle, after)
            if node_picks[middle][0] == "series":
                return wire(middle, end, first)
            return first + wire(middle, end, after)

        wire(0, len(nodes), ())
        return replace(graph, nodes=tuple(nodes), branches=True)

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        if len(graph.nodes) >= 4:  # the smallest crossing is an N
            a, b = graph.nodes[0].id, graph.nodes[1].id
            for place, after in enumerate([(), (), (a, b), (b,)]):
                graph = with_node(graph, place, depends_on=after)
            yield graph
