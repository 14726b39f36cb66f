from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import Finding, Property, Violation, describe
from joincheck_reference import Decision
from joincheck_reference.paths import overlap


class FinalState(Property):
    id = "final-state"
    rule = "the decision and the released state are among those that the interpreter allows"
    reason = "A wrong answer can be the same under every order."
    fix = (
        "Apply every waited-for write in canonical order, and test for presence, not truth: `0`, "
        '`""`, `false` and `null` are values.'
    )
    follows = Property.follows | {
        "admission",
        "conflict-exact",
        "conflict-nested",
        "ordered-merge",
        "postconditions",
    }

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        if divergence.reader is not None:
            return None
        plan = outcome.plan
        changers = plan.nodes_in(plan.changers.overlapping(divergence.path))
        writers = (n for n in changers if any(overlap(p, divergence.path) for p in n.writes))
        maybe_torn = any(len(node.writes) > 1 for node in writers)
        unless = frozenset({"atomic-commit"} if maybe_torn else ())
        return Violation(describe(divergence), unless, vague=True)

    def on_outcome(self, outcome: Outcome) -> Finding:
        if outcome.decision in outcome.allowed:
            return outcome.released
        message = f"the decision was {outcome.decision}, "
        if outcome.allowed:
            message += f"and should be {' or '.join(sorted(outcome.allowed))}"
        else:
            message += "with nodes still to run and no required one failed"
        # One that would release too early also checks postconditions too early.
        too_early = (
            outcome.decision is Decision.INVALID and Decision.RELEASED not in outcome.allowed
        )
        return Violation(message, frozenset({"release-gate"} if too_early else ()), vague=True)
