from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Feature, Picks, each_node_with, map_nodes, with_node
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph, Node
from joincheck_reference.model import BLOCK, CONTINUE


class Optional(Feature):
    name = "optional"
    per_node = (NO_OR_YES,)

    def implied_by(self, graph: Graph) -> bool:
        return any(n.wait and (not n.required or n.on_failure == CONTINUE) for n in graph.nodes)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        def relax(node: Node, optional: bool) -> Node:
            return replace(node, required=False, on_failure=CONTINUE) if optional else node

        return map_nodes(graph, relax, node_picks)

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        yield with_node(graph, index, required=True, on_failure=CONTINUE, wait=True)
        yield with_node(graph, index, required=False, on_failure=BLOCK, wait=True)

    def simplify(self, case: Case) -> Iterable[Case]:
        return each_node_with(case, required=True, on_failure=BLOCK, wait=True)
