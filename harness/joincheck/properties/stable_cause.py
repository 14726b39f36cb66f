from collections.abc import Hashable, Iterable

from joincheck.judging.activations import FAILURES
from joincheck.judging.outcome import Outcome
from joincheck.properties.base import Finding, Property, Violation, unless
from joincheck_reference import Decision
from joincheck_reference.model import HOLD


class StableCause(Property):
    id = "stable-cause"
    rule = "the cause is a required node that failed, and the same in runs whose nodes end alike"
    reason = "The same incident should get the same explanation."
    fix = (
        "Of the required nodes that failed, name the first in a fixed order, not the first to "
        "finish."
    )
    needs_idle_points = True
    follows = Property.follows | {"final-state", "ordered-merge"}

    def on_outcome(self, outcome: Outcome) -> Finding:
        run = outcome.run
        if run.cause is None or outcome.released or run.stops:
            return False
        laps = [each for each in run.activations.values() if each.node.step == run.cause]
        blamed = laps[-1] if laps else None
        if blamed is None or blamed.last.fate not in FAILURES or blamed.last.ended > run.decided:
            return Violation(f"the cause is {run.cause}, which had not failed")
        if not blamed.node.required:
            return Violation(f"the cause is {run.cause}, which is optional")
        if outcome.decision is Decision.BLOCKED and blamed.node.on_failure == HOLD:
            return Violation(
                f"the cause of a blocked run is {run.cause}, which holds", unless("hold")
            )
        return True

    def must_agree(self, outcome: Outcome) -> Iterable[tuple[str, Hashable]]:
        by_failure = outcome.decision in (Decision.BLOCKED, Decision.HELD)
        if by_failure and outcome.run.cause and not outcome.blurred:
            yield "the cause", outcome.run.cause
