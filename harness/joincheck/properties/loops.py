from joincheck.judging.observe import Run
from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import (
    FeatureProperty,
    Finding,
    Violation,
    describe,
    lookalikes,
    unless,
)
from joincheck.running.history import NEVER
from joincheck_reference import routing
from joincheck_reference.values import same

_HASTE = unless("dependency-order", "release-gate", "attempts", "conditions", "skipped-branch")


class LoopBound(FeatureProperty):
    id = "loop-bound"
    rule = "a loop runs again exactly while its condition holds, and never beyond its bound"
    reason = "A revision that never satisfies must still end."
    fix = (
        "After each whole lap, test the count against `max_laps` and the condition on that lap's "
        "state."
    )
    feature = "loops"

    def on_timeline(self, run: Run) -> Finding:
        plan, request, endings = run.setting.plan, run.setting.case.request, run.endings(NEVER)
        for name in run.skipped.keys() & run.activations.keys():
            if routing.lap_is_over(plan, request, endings, plan.nodes[name]):
                return Violation(f"{name} ran, although the loop was over", _HASTE)
        for loop in plan.graph.loops:
            for attempt in run.repeats:
                if (step := plan.nodes[attempt.node].step) in loop["nodes"]:
                    return Violation(f"{step} ran in more than {loop['max_laps']} laps", _HASTE)
            members = [node for node in plan.order if node.step in loop["nodes"]]
            begun = {node.lap for node in members if node.id in run.activations}
            for node in members:
                if node.lap > 1 and node.lap not in begun and run.passed_over(node):
                    return Violation(f"the loop ended, although lap {node.lap} was due", _HASTE)
        return run.released and any(each.node.lap > 1 for each in run.activations.values())


class FreshVerdicts(FeatureProperty):
    id = "fresh-verdicts"
    rule = "each lap runs its nodes anew, and what is merged comes from that lap"
    reason = "Verdicts on an old draft make a loop thrash."
    fix = "Key results and join counters by node and lap, or clear them when a lap begins."
    feature = "loops"
    follows = frozenset({"loop-bound"})

    def on_timeline(self, run: Run) -> Finding:
        for node in run.setting.plan.order:
            if node.lap > 1 and run.passed_over(node):
                message = f"{node.step} was not run in lap {node.lap}, so its old result stood"
                return Violation(message, _HASTE)
        return False

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        activations = outcome.run.activations.values()
        last_lap = {each.node.step: each.node.lap for each in activations}
        for write in outcome.provenance.writes:
            is_stale = write.node.lap < last_lap[write.node.step] and not write.from_failure
            if is_stale and same(write.value, divergence.actual):
                message = f"{describe(divergence)}, which {write.node.step} gave in a later lap"
                return Violation(message, lookalikes(divergence), vague=True)
        return None

    def on_outcome(self, outcome: Outcome) -> Finding:
        nodes = outcome.run.setting.nodes
        readers = (nodes[each.node] for each in outcome.observed_inputs)
        return any(nodes[name].lap > 1 for reader in readers for name in reader.feeders)
