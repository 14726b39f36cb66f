"""What a request can cost, and what must be paid for together."""

from .model import Node
from .plan import Plan


def worst_case(plan: Plan) -> int:
    return sum(node.cost * (node.retries + 1) for node in plan.order)


def fan_out(plan: Plan, node: Node) -> list[Node]:
    """The node, and the waited-for siblings that are certain to follow if it starts."""

    def is_sibling(other: Node) -> bool:
        return set(other.feeders) == set(node.feeders) and other.phase == node.phase

    certain = (each for each in plan.order if each.wait and not each.when and each.lap == node.lap)
    return [node, *(each for each in certain if each is not node and is_sibling(each))]
