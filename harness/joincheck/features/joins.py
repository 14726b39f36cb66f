from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.features.base import FurtherFeature, Picks, map_nodes, with_node, written_paths
from joincheck_reference import Graph, Node

OWNED = "summary"


class Joins(FurtherFeature):
    name = "joins"
    share = 0.16  # many graphs have no node that could be one
    per_graph = (range(8),)
    per_node = ((OWNED, OWNED, OWNED, f"{OWNED}.part", None),)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        options = [node for node in graph.nodes if node.required and len(node.depends_on) > 1]
        if not options:
            return graph
        join: Node = options[picks[0] % len(options)]
        nested = any("." in path for path in written_paths(graph))

        def offer(node: Node, path: str | None) -> Node:
            if node is join:
                return replace(node, writes=(*node.writes, OWNED), joins=(OWNED,))
            if path is None or node.id not in join.depends_on:
                return node
            return replace(node, writes=(*node.writes, path if nested else OWNED))

        return map_nodes(graph, offer, node_picks)

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        yield with_node(graph, index, joins=("unwritten",))
