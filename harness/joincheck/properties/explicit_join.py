from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import (
    FeatureProperty,
    Finding,
    Violation,
    describe,
    lookalikes,
    unless,
)
from joincheck_reference import Decision, states
from joincheck_reference.paths import ABSENT, overlap


class ExplicitJoin(FeatureProperty):
    id = "explicit-join"
    rule = "a join gets each writer's value by name, and writes to what it owns do not conflict"
    reason = "To integrate two results, a step needs both."
    fix = (
        "Keep the writes to an owned path by writer, hand the join that object, and commit only "
        "the join's own write."
    )
    feature = "joins"

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        reader = divergence.reader
        joins = outcome.plan.order if reader is None else [reader]
        if not any(overlap(path, divergence.path) for each in joins for path in each.joins):
            return None
        is_lost = reader is None or divergence.actual is ABSENT
        return Violation(
            describe(divergence), lookalikes(divergence) if is_lost else unless(), True
        )

    def on_outcome(self, outcome: Outcome) -> Finding:
        plan, endings = outcome.plan, outcome.endings
        if outcome.decision is Decision.CONFLICT and not plan.conflicts:
            message = "writes that a join owns were refused as a conflict"
            return Violation(message, unless("final-state"))
        joins = (outcome.run.setting.nodes[each.node] for each in outcome.observed_inputs)
        return any(len(states.offers(plan, endings, j, p)) > 1 for j in joins for p in j.joins)
