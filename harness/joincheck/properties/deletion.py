from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import (
    FeatureProperty,
    Finding,
    Violation,
    describe,
    lookalikes,
    unless,
)
from joincheck_reference import states
from joincheck_reference.paths import ABSENT, overlap, read


class Deletion(FeatureProperty):
    id = "deletion"
    rule = "what a successful node deletes is gone for its descendants and from the release"
    reason = "A merge of values has no word for absence."
    fix = (
        "Carry deletions as changes of their own beside the writes, and apply them in views and "
        "in the merge."
    )
    feature = "deletes"

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        for node in outcome.plan.order:
            for path in node.deletes:
                if node.id in outcome.endings.succeeded and overlap(path, divergence.path):
                    message = f"{node.id} deletes {path}: {describe(divergence)}"
                    # A deletion that is undone is no general fault of passing values on.
                    others = unless() if divergence.expected is ABSENT else lookalikes(divergence)
                    return Violation(message, others, vague=True)
        return None

    def on_outcome(self, outcome: Outcome) -> Finding:
        plan, request, endings = outcome.plan, outcome.request, outcome.endings
        return outcome.released and any(
            read(states.state_before(plan, request, endings, node), path) is not ABSENT
            for node in plan.order
            if node.wait and node.id in endings.succeeded
            for path in node.deletes
        )
