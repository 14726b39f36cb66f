"""Which nodes are skipped: by their condition, with their branch or lap, or for want of work."""

from .model import Node
from .parts import own_item
from .paths import ABSENT, read
from .plan import Plan
from .states import Endings, state_after, state_before
from .values import Json, State, same


def holds(condition: Json, state: State) -> bool:
    return same(read(state, condition["path"]), condition["equals"])


def lap_is_over(plan: Plan, request: State, endings: Endings, node: Node) -> bool:
    """Whether the node's loop ended before this lap."""
    if node.origin is None or not node.origin.lap_before:
        return False
    so_far = plan.up_to(node.origin.lap_before)
    return not holds(node.origin.lap_condition, state_after(plan, request, endings, so_far))


def branch_is_dead(endings: Endings, node: Node) -> bool:
    return bool(node.feeders) and all(name in endings.skipped for name in node.feeders)


def is_skipped(plan: Plan, request: State, endings: Endings, node: Node) -> bool:
    """For a node whose dependencies have settled."""
    if lap_is_over(plan, request, endings, node) or branch_is_dead(endings, node):
        return True
    if node.handler:
        return node.feeders[0] not in endings.failed
    if node.index:
        return own_item(plan, request, endings, node) is ABSENT
    return bool(node.when) and not holds(node.when, state_before(plan, request, endings, node))
