from joincheck.judging.outcome import Outcome
from joincheck.properties.base import Finding, Property, Violation
from joincheck_reference import Decision, invariants, states
from joincheck_reference.values import State, same


class Postconditions(Property):
    id = "postconditions"
    rule = "a complete combined state that fails a postcondition is neither released nor committed"
    reason = "Steps that pass alone can fail together."
    fix = (
        "Merge into a copy, check every postcondition on that copy, and commit and release only "
        "if all hold."
    )
    needs = frozenset({"postconditions"})

    def on_outcome(self, outcome: Outcome) -> Finding:
        state = outcome.state
        if not outcome.graph.postconditions or Decision.INVALID not in outcome.allowed:
            return False
        if state is not None and not invariants.meets_postconditions(outcome.graph, state):
            if outcome.released:
                return Violation("the released state fails a postcondition")
            if _is_complete(outcome, state):
                return Violation("the combined state fails a postcondition, and was committed")
        refused = outcome.decision is Decision.INVALID and not outcome.run.stops
        return refused and not invariants.meets_postconditions(outcome.graph, outcome.combined)


def _is_complete(outcome: Outcome, state: State) -> bool:
    """Whether it is the combined state, and could not have been committed any earlier."""
    plan = outcome.plan
    if outcome.run.completed() > outcome.run.decided or not same(state, outcome.combined):
        return False
    if outcome.is_state_before(max(plan.depth.values())):
        return False
    consumed = {name for node in plan.order for name in node.depends_on}
    for last in (node for node in plan.order if node.wait and node.id not in consumed):
        others = (node for node in plan.order if node.wait and node is not last)
        if same(state, states.state_after(plan, outcome.request, outcome.endings, others)):
            return False
    return True
