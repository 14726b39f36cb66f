from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Feature, Picks, also_after, each_node_with, map_nodes, with_node
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph, Node
from joincheck_reference.model import BLOCK, CONTINUE


class Detached(Feature):
    name = "detached"
    per_node = (NO_OR_YES,)

    def implied_by(self, graph: Graph) -> bool:
        return any(not node.wait for node in graph.nodes)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        # The first node stays, so that release always has something to wait for.
        needed = {graph.nodes[0].id, *(name for node in graph.nodes for name in node.depends_on)}

        def detach(node: Node, wanted: bool) -> Node:
            if not wanted or node.id in needed:
                return node
            return replace(node, required=False, on_failure=CONTINUE, wait=False)

        return map_nodes(graph, detach, node_picks)

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        yield with_node(graph, index, required=True, on_failure=BLOCK, wait=False)
        yield also_after(graph, index, next(each.id for each in graph.nodes if not each.wait))

    def simplify(self, case: Case) -> Iterable[Case]:
        return each_node_with(case, wait=True)
