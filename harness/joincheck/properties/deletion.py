from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import FeatureProperty, Finding, Violation, describe, unless
from joincheck_reference import states
from joincheck_reference.paths import ABSENT, overlap, read


class Deletion(FeatureProperty):
    id = "deletion"
    rule = "what a successful node deletes is gone for its descendants and from the release"
    feature = "deletes"

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        for node in outcome.plan.order:
            for path in node.deletes:
                if overlap(path, divergence.path):
                    others = unless("final-state", "isolation", "projection", "ordered-merge")
                    message = f"{node.id} deletes {path}: {describe(divergence)}"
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
