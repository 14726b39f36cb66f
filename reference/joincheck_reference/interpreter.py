"""The specification: from how the nodes ended to what the executor may decide.

Everything here is pure, and knows nothing of time or of the order in which steps finished.
"""

from collections.abc import Collection
from enum import StrEnum

from .invariants import bad_folds, bad_operands, broken_groups, meets_postconditions
from .model import HOLD, Node
from .overlaps import Overlaps
from .plan import Plan
from .states import Endings, combined, spellings
from .values import State


class Decision(StrEnum):
    RELEASED = "released"
    BLOCKED = "blocked"
    HELD = "held"
    CONFLICT = "conflict"
    INVALID = "invalid"
    CANCELLED = "cancelled"


class Profile(StrEnum):
    FAIL_CLOSED = "fail_closed"
    DECLARATION_ORDER = "declaration_order"


class Reason(StrEnum):
    """Why a run ends. Where several apply, the first counts."""

    CANCELLED = "cancelled"
    FAILED = "required-failed"
    DEADLINE = "deadline"
    BUDGET = "budget"
    REVOKED = "revoked"
    HELD = "required-held"
    CONFLICT = "conflict"
    BROKEN = "postcondition"
    JOINED = "all-required-joined"


DECISIONS = {
    Reason.CANCELLED: Decision.CANCELLED,
    Reason.FAILED: Decision.BLOCKED,
    Reason.DEADLINE: Decision.BLOCKED,
    Reason.BUDGET: Decision.BLOCKED,
    Reason.REVOKED: Decision.BLOCKED,
    Reason.HELD: Decision.HELD,
    Reason.CONFLICT: Decision.CONFLICT,
    Reason.BROKEN: Decision.INVALID,
    Reason.JOINED: Decision.RELEASED,
}


def required_failures(plan: Plan, endings: Endings) -> list[Node]:
    return [node for node in plan.order if node.required and node.id in endings.failed]


def failure_reason(node: Node) -> Reason:
    return Reason.HELD if node.on_failure == HOLD else Reason.FAILED


def realised_conflicts(plan: Plan, endings: Endings) -> Overlaps:
    return plan.conflicts.among(lambda node: node.wait and node.id in endings.succeeded)


def objections(plan: Plan, profile: Profile, endings: Endings) -> set[Reason]:
    """What keeps any boundary closed, however many nodes are still to run."""
    reasons = set(map(failure_reason, required_failures(plan, endings)))
    if profile == Profile.FAIL_CLOSED and realised_conflicts(plan, endings):
        reasons.add(Reason.CONFLICT)
    if broken_groups(plan, endings) or bad_operands(plan, endings):
        reasons.add(Reason.BROKEN)
    return reasons


def verdict(
    plan: Plan, profile: Profile, endings: Endings, state: State, stops: Collection[Reason] = ()
) -> Reason:
    """The decision table for a valid graph.

    `state` is the combined state, and `stops` what befell the run from outside its nodes.
    """
    if reasons := objections(plan, profile, endings).union(stops):
        return next(each for each in Reason if each in reasons)
    if bad_folds(plan, endings, state) or not meets_postconditions(plan.graph, state):
        return Reason.BROKEN
    return Reason.JOINED


def allowed(
    plan: Plan, profile: Profile, request: State, endings: Endings, stops: Collection[Reason] = ()
) -> set[Decision]:
    """Every decision that is legal for a valid graph whose nodes ended this way.

    Whether a stop came too late to count is a matter of time, which the harness judges.
    """
    reasons, found = set(stops), objections(plan, profile, endings)
    if profile == Profile.FAIL_CLOSED and plan.conflicts:
        reasons.add(Reason.CONFLICT)  # it may be refused at any time, realised or not
    reasons |= found & {Reason.BROKEN}  # it may have been found before the rest
    if found or all(endings.has_settled(node.id) for node in plan.order if node.wait):
        is_checked = plan.graph.postconditions or plan.graph.reducer_schemas
        state = combined(plan, request, endings) if is_checked else {}
        states = spellings(plan.graph, state) if plan.graph.postconditions else [state]
        reasons.update(verdict(plan, profile, endings, each) for each in states)
    return {DECISIONS[each] for each in reasons}
