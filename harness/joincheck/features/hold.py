from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from joincheck.case import RESOLUTIONS, Act, Answer, Case
from joincheck.features.base import FurtherFeature, Picks, map_nodes, with_node
from joincheck_reference import Graph, Node
from joincheck_reference.model import BLOCK, HOLD


class Hold(FurtherFeature):
    name = "hold"
    per_graph = ((2000, 60_000), ((), RESOLUTIONS[:1], RESOLUTIONS[1:]))
    per_node = ((True, True, False), (False, False, True))

    def implied_by(self, graph: Graph) -> bool:
        return any(node.on_failure == HOLD for node in graph.nodes)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        def hold(node: Node, wanted: bool, _: bool) -> Node:
            return replace(node, on_failure=HOLD) if wanted and node.required else node

        graph = map_nodes(graph, hold, node_picks)
        return replace(graph, hold={"owner": "review-desk", "expires_ms": picks[0]})

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        if not case.graph.hold:
            return case
        failing = (n for n in case.graph.nodes if n.on_failure == HOLD and node_picks[n.id][1])
        steps = {**case.steps, **{node.id: (Answer({}, Act.FAIL),) for node in failing}}
        return replace(case, steps=steps, events=case.events + picks[1])

    def scripted_in(self, case: Case) -> bool:
        return any(each in case.events for each in RESOLUTIONS)

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        yield replace(graph, hold=None)

    def simplify(self, case: Case) -> Iterable[Case]:
        for index, node in enumerate(case.graph.nodes):
            if node.on_failure == HOLD:
                yield replace(case, graph=with_node(case.graph, index, on_failure=BLOCK))
        yield from super().simplify(case)
