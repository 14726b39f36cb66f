from joincheck.judging.observe import Run
from joincheck.properties.base import FeatureProperty, Finding, Violation, show, unless
from joincheck.running.history import NEVER, Finish
from joincheck_reference import Node, routing

_HASTE = unless("dependency-order", "release-gate", "attempts")


class Conditions(FeatureProperty):
    id = "conditions"
    rule = "a node runs if and only if its condition holds on the state before its fork"
    reason = "Routing must not depend on a sibling's speed."
    fix = "Evaluate a condition on the node's view, not on the live state when its turn comes."
    feature = "conditions"

    def on_timeline(self, run: Run) -> Finding:
        exercised = False
        for node in (each for each in run.setting.plan.order if each.when):
            test = f"{node.when['path']} = {show(node.when['equals'])}"
            if node.id in run.skipped and not _goes_with_others(run, node):
                if node.id in run.activations:
                    return Violation(f"{node.id} ran, although {test} was false before its fork")
                exercised = True
            elif run.passed_over(node) and run.skipped.keys().isdisjoint(node.feeders):
                return Violation(f"{node.id} never ran, although {test} before its fork", _HASTE)
        return exercised and run.released


def _goes_with_others(run: Run, node: Node) -> bool:
    setting, endings = run.setting, run.endings(NEVER)
    over = routing.lap_is_over(setting.plan, setting.case.request, endings, node)
    return over or routing.branch_is_dead(endings, node)


class SkippedBranch(FeatureProperty):
    id = "skipped-branch"
    rule = "a branch is skipped as a whole, and no join waits for it"
    reason = "That branch will never arrive."
    fix = (
        "Settle a skipped node as you would a finished one, and pass the skip down to the nodes "
        "that have no other way in."
    )
    feature = "conditions"
    follows = frozenset({"conditions"})
    needs_idle_points = True

    def on_timeline(self, run: Run) -> Finding:
        history, endings = run.history, run.endings(NEVER)
        undecided = run.decision is None and not history.crash and run.stopping == NEVER
        if run.skipped and undecided and history.finish is Finish.QUIET:
            message = f"{min(run.skipped)} was to be skipped, and the run waited for ever"
            return Violation(message, unless("termination", "attempts", "prompt-release"))
        exercised = False
        for node in run.setting.plan.order:
            if not (skipped := [name for name in node.feeders if name in run.skipped]):
                continue
            if node.id in run.activations and routing.branch_is_dead(endings, node):
                return Violation(f"{node.id} ran, although all that it depends on was skipped")
            if run.passed_over(node):
                message = f"{node.id} never ran, although only {skipped[0]} was skipped"
                return Violation(message, _HASTE | {"loop-bound", "fresh-verdicts"})
            exercised = True
        return exercised and run.released
