from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Picks, each_node_with
from joincheck.features.dynamic import DynamicFeature, grown, with_nodes
from joincheck_reference import Graph, Node


class Pause(DynamicFeature):
    name = "pause"
    excludes = DynamicFeature.excludes | {"restart", "cancel", "deadline"}
    per_graph = (range(60),)
    per_node = ((0, 0, 0, 0, 1, 1, 1, 2),)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        def asking(graph: Graph, node: Node, asks: int) -> Graph:
            return with_nodes(
                graph, replace(node, asks=min(asks, 1 if node.map else 2), timeout_ms=None)
            )

        return grown(graph, picks[0], [asks for (asks,) in node_picks], asking, 1)

    def simplify(self, case: Case) -> Iterable[Case]:
        yield from super().simplify(case)
        yield from (c for c in each_node_with(case, asks=1) if _questions(c) < _questions(case))


class Reload(DynamicFeature):
    name = "reload"
    requires = "pause"

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return replace(graph, reload=any(node.asks for node in graph.nodes))


def _questions(case: Case) -> int:
    return sum(node.asks for node in case.graph.nodes)
