from collections.abc import Iterable, Sequence

from joincheck.case import Case
from joincheck.features.base import FurtherFeature, Picks, with_node
from joincheck_reference import Graph
from joincheck_reference.admission import is_valid
from joincheck_reference.model import BLOCK


class Unwired(FurtherFeature):
    name = "unwired"
    share = 0.04
    per_graph = (range(32),)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        options = [index for index, node in enumerate(graph.nodes) if node.on_failure == BLOCK]
        return with_node(graph, options[picks[0] % len(options)], wired=False) if options else graph

    def objections(self, case: Case) -> Iterable[str]:
        for node in case.graph.nodes:
            if not node.wired and node.on_failure != BLOCK and is_valid(case.graph):
                yield f"node {node.id!r} is unwired, and only one that blocks may be"
