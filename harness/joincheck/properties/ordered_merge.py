from joincheck.fairness import are_siblings
from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import Finding, Property, Violation, describe
from joincheck_reference import Decision, Profile
from joincheck_reference.interpreter import DECISIONS, failure_reason


class OrderedMerge(Property):
    id = "ordered-merge"
    rule = "in a conflict the later-declared branch wins, and the earliest error is the cause"
    reason = "The author picks the winner."
    fix = (
        "Collect each branch's changes, then apply them in the order that the fork declares. Pick "
        "the cause in that order too."
    )
    needs_idle_points = True
    profile = Profile.DECLARATION_ORDER

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        if not outcome.is_in_conflict(divergence.path):
            return None
        message = f"the later-declared branch should win: {describe(divergence)}"
        if divergence.reader is not None:
            return Violation(message, frozenset({"isolation", "projection"}), vague=True)
        # A falsy winner may have been dropped for being falsy.
        unless = frozenset(() if divergence.expected else {"final-state"})
        return Violation(message, unless, vague=True)

    def on_outcome(self, outcome: Outcome) -> Finding:
        if outcome.decision is Decision.CONFLICT and outcome.plan.conflicts:
            return Violation("a conflict was refused instead of merged")
        cause = outcome.run.cause
        failures = [n for n in outcome.failures if DECISIONS[failure_reason(n)] is outcome.decision]
        if (
            cause in [node.step for node in failures[1:]]
            and (outcome.graph.branches or all(are_siblings(failures[0], n) for n in failures))
            and not outcome.blurred
        ):
            return Violation(f"the cause is {cause}, but {failures[0].id} is declared earlier")
        return outcome.released and bool(outcome.realised)

    def could_distort(self, outcome: Outcome) -> bool:
        return bool(outcome.realised)
