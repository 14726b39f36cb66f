from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from joincheck.features.base import Feature, Picks, also_after
from joincheck_reference import Graph, Plan
from joincheck_reference.admission import Layer, Problem, topology


class Admission(Feature):
    """Gives a valid graph one flaw, using only the features that the graph already has."""

    name = "admission"
    share = 0.16
    per_graph = (range(32), range(32), range(32))

    def __init__(self, others: Sequence[Feature]) -> None:
        self._others = others

    def implied_by(self, graph: Graph) -> bool:
        return self.explains(topology.problems(graph))

    def explains(self, problems: Iterable[Problem]) -> bool:
        # Only a graph that opts in to exclusive slots can share one, and that is `schema`.
        return any(e.layer is Layer.TOPOLOGY and e.code != "shared-slot" for e in problems)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        kind, index, other = picks[0], *(each % len(graph.nodes) for each in picks[1:])
        flawed = list(_flaws(graph, index, other))
        for feature in self._others:
            flawed += feature.flaws(graph, index, other) if feature.used_by(graph) else ()
        chosen = flawed[int(kind) % len(flawed)]
        return chosen if self.used_by(chosen) else graph  # some flaws are none in some graphs


def _flaws(graph: Graph, index: int, other: int) -> Iterator[Graph]:
    plan, node = Plan(graph), graph.nodes[index]
    yield also_after(graph, index, "nowhere")
    yield replace(graph, nodes=(*graph.nodes, node))
    descendants = [each for each in graph.nodes if plan.leads_to(node, each)]
    yield also_after(graph, index, descendants[other % len(descendants)].id)
