from joincheck.judging.observe import Run
from joincheck.properties.base import FeatureProperty, Finding, Violation, show, unless
from joincheck.running.history import NEVER, Release
from joincheck_reference import Node, interpreter, states
from joincheck_reference.model import INPUT, OUTPUT, TRACE
from joincheck_reference.unfolding import input_checks
from joincheck_reference.values import same, thaw

_CHECKS = unless("conflict-exact", "conflict-nested", "group-postconditions", "reducer-contract")
_DATA = unless("final-state", "reducer-order", "ordered-merge", "atomic-commit", "isolation")


class PhaseGate(FeatureProperty):
    id = "phase-gate"
    rule = "the provider gets the request after all input checks pass, and before any output node"
    reason = "A check that ends after the provider has the request protected nothing."
    fix = (
        "Treat the input phase as a run of its own: await and judge all of it, open the boundary, "
        "and only then start output nodes."
    )
    feature = "phases"

    def on_timeline(self, run: Run) -> Finding:
        history, nodes = run.history, run.setting.nodes
        checks, openings = input_checks(run.setting.plan.order), history.openings(INPUT)
        opened = openings[0].moment if openings else NEVER
        for attempt in history.attempts:
            phase = nodes[attempt.node].phase
            if phase == TRACE and attempt.inputs != b"{}":
                return Violation(f"the trace node {attempt.node} got {attempt.inputs.decode()}")
            if checks and phase == OUTPUT and attempt.started < opened:
                return Violation(f"{attempt.node} started before the input boundary had opened")
        if checks and run.released and run.decided < opened:
            return Violation("the response was released before the input boundary had opened")
        if run.decided < opened < NEVER:
            return Violation(f"the input boundary opened after the run was {run.decision}")
        return bool(checks and openings) and (_unearned(run, checks, openings[0]) or True)


def _unearned(run: Run, checks: list[Node], opening: Release) -> Violation | None:
    for check in checks:
        if run.cleared([check.id]) > opening.moment:
            message = f"the input boundary opened although {check.id} had not passed"
            return Violation(message, unless("release-gate", "attempts", "conditions"))
    setting, endings = run.setting, run.endings(opening.moment)
    # An output node is skipped only beyond the boundary, though that may be certain earlier.
    endings = endings._replace(skipped={each.id for each in checks if each.id in endings.skipped})
    for reason in sorted(interpreter.objections(setting.plan, setting.profile, endings)):
        return Violation(f"the input boundary opened despite a {reason}", _CHECKS)
    expected = states.state_after(setting.plan, setting.case.request, endings, checks)
    sent = thaw(opening.state)
    if not any(same(sent, each) for each in states.spellings(setting.plan.graph, expected)):
        return Violation(f"the provider got {show(sent)}, and should have {show(expected)}", _DATA)
    return None
