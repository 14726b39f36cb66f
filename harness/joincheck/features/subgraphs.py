from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, islice

from joincheck.case import Case
from joincheck.features.base import Picks
from joincheck.features.dynamic import DynamicFeature, first_valid, rotated
from joincheck_reference import Graph

MAX_TRIES = 12


class Subgraphs(DynamicFeature):
    """Marks nodes that already are a graph of their own. A second set may lie within the first."""

    name = "subgraphs"
    per_graph = (range(60), (2, 2, 3, 3, 1, 4), (0, 0, 1, 2))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        start, *sizes = picks
        names = [node.id for node in graph.nodes if node.wait]
        for number, size in enumerate(filter(None, sizes), 1):
            sets = (
                list(members)
                for smaller in range(size, 0, -1)
                for members in islice(rotated([*combinations(names, smaller)], start), MAX_TRIES)
            )
            subgraphs = ((*graph.subgraphs, {"id": f"s{number}", "nodes": each}) for each in sets)
            graph = first_valid(graph, [replace(graph, subgraphs=each) for each in subgraphs])
        return graph

    def simplify(self, case: Case) -> Iterable[Case]:
        subgraphs = case.graph.subgraphs
        for dropped in subgraphs:
            rest = tuple(each for each in subgraphs if each is not dropped)
            yield replace(case, graph=replace(case.graph, subgraphs=rest))
