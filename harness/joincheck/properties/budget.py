from collections.abc import Iterator

from joincheck.judging.observe import Run, Stop
from joincheck.properties.base import FeatureProperty, Finding, Violation
from joincheck_reference import Node
from joincheck_reference.budgeting import fan_out, worst_case
from joincheck_reference.interpreter import Reason


class Budget(FeatureProperty):
    id = "budget"
    rule = "every attempt and each whole fan-out is reserved before it starts, within the budget"
    reason = "Parallel work shortens the wait, not the bill."
    fix = (
        "Reserve the cost of a whole fan-out before its first call, and of each retry before that "
        "retry."
    )
    feature = "budget"

    def stops(self, run: Run) -> Iterator[Stop]:
        # To reserve for the worst case, and so refuse at once, is as sound as to pay by the step.
        if worst_case(run.setting.plan) > _budget(run):
            yield 0, Reason.BUDGET

    def on_timeline(self, run: Run) -> Finding:
        if run.setting.case.graph.budget is None:  # costs alone ask for no accounting
            return False
        for note in run.history.noted("reserve"):
            if (held := _held(run, note.moment)) > _budget(run):
                return Violation(f"{held} units were reserved, of a budget of {_budget(run)}")
        spent = 0
        for attempt in run.history.attempts:
            node, held = run.setting.nodes[attempt.node], _held(run, attempt.started)
            if spent + node.cost > held:
                work = f"attempt {attempt.number} of {node.id} took the cost to {spent + node.cost}"
                return Violation(f"{work}, with {held} units reserved")
            siblings = _fan_out_begun(run, node, attempt.started)
            if spent + sum(each.cost for each in siblings) > held:
                names = ", ".join(sorted(each.id for each in siblings))
                return Violation(f"{node.id} started before all of {names} were reserved for")
            spent += node.cost
        return Reason.BUDGET in run.stops and run.decision is not None


class Reconciliation(FeatureProperty):
    id = "reconciliation"
    rule = "each reserved unit is settled: as used if a call consumed it, and otherwise as unused"
    reason = "Work that was cancelled was still paid for, and work that never started was not."
    fix = (
        "Count a unit as used when its call begins, and settle the rest as unused in `finally`, "
        "however the run ends."
    )
    feature = "budget"
    follows = frozenset({"budget"})
    needs_idle_points = True

    def on_timeline(self, run: Run) -> Finding:
        history = run.history
        if history.result is None or run.setting.case.graph.budget is None:
            return False
        spent = sum(run.setting.nodes[each.node].cost for each in history.attempts)
        reserved = sum(each.data["units"] for each in history.noted("reserve"))
        used, unused = (
            sum(n.data[k] for n in history.noted("reconcile")) for k in ("used", "unused")
        )
        if (used, unused) != (spent, reserved - spent):
            return Violation(
                f"the calls cost {spent} of {reserved} reserved units, "
                f"and {used} were settled as used and {unused} as unused"
            )
        return spent > 0


def _budget(run: Run) -> int:
    return run.setting.case.graph.budget or 0


def _held(run: Run, moment: int) -> int:
    """Reserved up to this moment, and not given back."""
    notes = (each for each in run.history.noted("reserve", "reconcile") if each.moment <= moment)
    return sum(each.data.get("units", 0) - each.data.get("unused", 0) for each in notes)


def _fan_out_begun(run: Run, node: Node, moment: int) -> list[Node]:
    siblings = fan_out(run.setting.plan, node) if node.wait and not node.when else []
    return siblings if all(run.started(each.id) >= moment for each in siblings) else []
