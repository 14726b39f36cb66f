from collections.abc import Mapping, Sequence
from dataclasses import replace

from joincheck.case import Answer, Case
from joincheck.features.base import FurtherFeature, Picks, map_answers
from joincheck_reference import Graph, Node


class Receipt(FurtherFeature):
    """Every run has a receipt. This gives it identities to get right, and canaries to leak."""

    name = "receipt"
    share = 0.3

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return replace(graph, id="reply", revision="r7")

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        def plant(node: Node, number: int, answer: Answer) -> Answer:
            token = f"{node.id}{number}"
            writes = {p: f"canary-{v}" if v == token else v for p, v in answer.writes.items()}
            return replace(answer, writes=writes)

        return map_answers(case, plant)
