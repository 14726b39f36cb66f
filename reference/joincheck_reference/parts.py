"""What the parts of an unfolded map or pause receive and give."""

from .mapping import ITEM, collected, item_at
from .model import Kind, Node
from .pausing import ANSWERS
from .plan import Plan
from .states import Endings, state_before
from .values import Json, State, Writes


def own_item(plan: Plan, request: State, endings: Endings, node: Node) -> Json:
    return item_at(state_before(plan, request, endings, node), node.map["over"], node.index)


def extra_inputs(plan: Plan, request: State, endings: Endings, node: Node) -> State:
    """What a step receives besides its view."""
    extras = {ITEM: own_item(plan, request, endings, node)} if node.kind is Kind.ITEM else {}
    answers: list[Json] = []
    question = node
    for _ in range(node.asks):
        question = plan.nodes[question.depends_on[0]]
        answers.insert(0, endings.succeeded.get(question.id, {}).get("answer"))
    return extras | {ANSWERS: answers} if answers else extras


def results(plan: Plan, request: State, endings: Endings, collector: Node) -> Writes:
    """For a collector whose items have all succeeded or been skipped."""
    items = (plan.nodes[name] for name in collector.depends_on if name in endings.succeeded)
    by_index = {item.index: endings.succeeded[item.id] for item in items}
    return collected(collector, state_before(plan, request, endings, collector), by_index)
