from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Feature, Picks, each_node_with, map_nodes
from joincheck_reference import Graph


class Timeouts(Feature):
    name = "timeouts"
    per_node = ((None, None, 1500, 500, 4000),)

    def implied_by(self, graph: Graph) -> bool:
        return any(node.timeout_ms is not None for node in graph.nodes)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return map_nodes(graph, lambda node, ms: replace(node, timeout_ms=ms), node_picks)

    def simplify(self, case: Case) -> Iterable[Case]:
        return each_node_with(case, timeout_ms=None)
