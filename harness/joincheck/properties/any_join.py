from joincheck.judging.activations import Activation
from joincheck.judging.observe import Run
from joincheck.properties.base import DynamicProperty, Finding, Violation, unless
from joincheck.running.history import Attempt, Fate
from joincheck_reference.racing import arrivals

SPARE_SUPERSTEPS = 2
"""Only a branch that is this much deeper than the winner is surely not of its superstep."""

_MAY_DELAY = {"map", "subgraphs", "handlers", "streaming", "pause", "loops"}


class AnyJoin(DynamicProperty):
    id = "any-join"
    rule = "a first-arrival join starts once in each lap, and loses no independent work"
    reason = "The second arrival must be neither a second run nor the next lap's first."
    fix = (
        "Latch the join for each lap, tag arrivals with their lap, and cancel only the branches "
        "that lead to it."
    )
    feature = "any_join"
    needs_idle_points = True

    def disturbance(self, run: Run) -> str:
        return "with an any-join"

    def on_timeline(self, run: Run) -> Finding:
        for attempt in run.repeats:
            if run.setting.nodes[attempt.node].any_join:
                return Violation(
                    f"{attempt.node} started again on a later arrival", unless("attempts")
                )
        joins = [each for each in run.activations.values() if each.node.any_join]
        for join in joins:
            if violation := _mistimed(run, join):
                return violation
        return bool(joins) and run.released


def _mistimed(run: Run, join: Activation) -> Violation | None:
    plan, name = run.setting.plan, join.node.id
    depth = {each.step: plan.depth[each.id] for each in arrivals(plan.order, join.node)}
    began = run.cleared(join.node.depends_on)

    def has_arrived(attempt: Attempt) -> bool:
        is_own = attempt.node in depth and attempt.fate is Fate.SUCCEEDED
        return is_own and began < attempt.started and attempt.ended < join.started

    arrived = sorted(filter(has_arrived, run.recorded.attempts), key=lambda each: each.ended)
    if not arrived:
        lap = " in this lap" * (join.node.lap > 1)
        return Violation(
            f"{name} started before anything had arrived{lap}", unless("dependency-order")
        )
    first, last = arrived[0], arrived[-1]
    is_deeper = depth[last.node] >= depth[first.node] + SPARE_SUPERSTEPS
    is_free = run.workers is None and run.setting.used.isdisjoint(_MAY_DELAY)
    if is_deeper and is_free and run.history.well_after(last.ended, first.ended):
        return Violation(f"{first.node} had arrived, and {name} waited for {last.node}")
    return None
