from collections.abc import Sequence
from dataclasses import replace

from joincheck.features.base import FurtherFeature, Picks, map_nodes
from joincheck_reference import Graph, Plan
from joincheck_reference.budgeting import worst_case


class Budget(FurtherFeature):
    name = "budget"
    per_graph = (range(6),)
    per_node = ((1, 1, 1, 2, 5, 0),)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        graph = map_nodes(graph, lambda node, cost: replace(node, cost=cost), node_picks)
        once, worst = sum(node.cost for node in graph.nodes), worst_case(Plan(graph))
        options = worst, worst + 3, once, once - 1, once // 2, worst - 1
        return replace(graph, budget=max(0, options[picks[0]]))
