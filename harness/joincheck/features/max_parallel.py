from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Feature, Picks
from joincheck_reference import Graph


class MaxParallel(Feature):
    name = "max_parallel"
    per_graph = ((1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8),)

    def implied_by(self, graph: Graph) -> bool:
        return graph.max_parallel is not None

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return replace(graph, max_parallel=picks[0])

    def simplify(self, case: Case) -> Iterable[Case]:
        if limit := case.graph.max_parallel:
            for simpler in (None, *range(1, min(limit, 3))):
                yield replace(case, graph=replace(case.graph, max_parallel=simpler))
