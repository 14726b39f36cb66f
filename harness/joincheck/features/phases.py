from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.features.base import FurtherFeature, Picks, also_after, map_nodes, with_node
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph, Node
from joincheck_reference.model import INPUT, OUTPUT, TRACE


class Phases(FurtherFeature):
    name = "phases"
    per_graph = (range(8),)
    per_node = (NO_OR_YES,)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        inputs = {node.id for node in graph.nodes[: 1 + picks[0] % len(graph.nodes)]}

        def place(node: Node, traces: bool) -> Node:
            if traces and not node.wait:
                return replace(node, phase=TRACE, writes=(), deletes=())
            return replace(node, phase=INPUT) if node.id in inputs else node

        return map_nodes(graph, place, node_picks)

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        yield with_node(graph, index, phase=TRACE, writes=("body",), deletes=(), joins=())
        for late in [node for node in graph.nodes if node.phase == OUTPUT][:1]:
            yield also_after(graph, 0, late.id)
