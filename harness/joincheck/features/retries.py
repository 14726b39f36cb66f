from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Feature, Picks, each_node_with, map_nodes, with_node
from joincheck_reference import Graph


class Retries(Feature):
    name = "retries"
    per_node = ((0, 0, 0, 1, 1, 1, 2, 2, 4),)

    def implied_by(self, graph: Graph) -> bool:
        return any(node.retries for node in graph.nodes)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return map_nodes(graph, lambda node, count: replace(node, retries=count), node_picks)

    def simplify(self, case: Case) -> Iterable[Case]:
        yield from each_node_with(case, retries=0)
        for index, node in enumerate(case.graph.nodes):
            if node.retries > 1:
                yield replace(case, graph=with_node(case.graph, index, retries=node.retries - 1))
