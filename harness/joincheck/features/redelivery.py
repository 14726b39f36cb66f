from collections.abc import Mapping
from dataclasses import replace

from joincheck.case import Act, Answer, Case
from joincheck.features.base import FurtherFeature, Picks, map_answers
from joincheck.generation.values import Values
from joincheck_reference import Node

MOST = 3
"""Each redelivery multiplies the orders."""


class Redelivery(FurtherFeature):
    name = "redelivery"
    per_node = (("different", "same", None),)

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        values = Values(case.graph)
        chosen = [name for name, (kind,) in node_picks.items() if kind][:MOST]

        def repeat(node: Node, number: int, answer: Answer) -> Answer:
            if node.id not in chosen or answer.act is Act.FAIL:
                return answer
            is_copy = node_picks[node.id][0] == "same" and answer.act is Act.SUCCEED
            return replace(
                answer, again=answer.writes if is_copy else values.writes(node, number + 90)
            )

        return map_answers(case, repeat)

    def scripted_in(self, case: Case) -> bool:
        return any(each.again is not None for answers in case.steps.values() for each in answers)
