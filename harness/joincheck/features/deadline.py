from collections.abc import Mapping, Sequence
from dataclasses import replace

from joincheck.case import Answer, Case
from joincheck.features.base import FurtherFeature, Picks, map_answers
from joincheck_reference import Graph, Node


class Deadline(FurtherFeature):
    name = "deadline"
    per_graph = ((1000, 3000, 8000),)
    per_node = ((0, 0, 0.1, 0.45, 0.7, 2),)  # how long it takes, as a share of the deadline

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return replace(graph, deadline_ms=picks[0])

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        def slow_down(node: Node, number: int, answer: Answer) -> Answer:
            delay = int((case.graph.deadline_ms or 0) * node_picks[node.id][0])
            return replace(answer, delay_ms=delay) if delay and not node.timeout_ms else answer

        return map_answers(case, slow_down)
