from collections.abc import Iterator

from joincheck.judging.observe import Run, Stop
from joincheck.properties.base import FeatureProperty, Finding, Violation, unless
from joincheck.running.history import NEVER
from joincheck_reference import Decision
from joincheck_reference.interpreter import Reason


class Unwired(FeatureProperty):
    id = "unwired"
    rule = "a node that has no implementation fails visibly: by name, and without a crash"
    reason = "A check that is missing has not passed."
    fix = (
        "Look up the implementation as part of the attempt, and treat its absence as that node's "
        "failure."
    )
    feature = "unwired"

    def stops(self, run: Run) -> Iterator[Stop]:
        yield 0, Reason.FAILED
        if not run.history.attempts:  # it may be refused when the graph is built
            yield 0, Reason.BROKEN

    def on_timeline(self, run: Run) -> Finding:
        unwired = [node for node in run.setting.plan.order if not node.wired]
        for node in (each for each in unwired if each.id not in run.skipped):
            if node.id in run.activations:
                return Violation(f"{node.id} has no implementation, and was called")
            if run.went_past(node) < NEVER:
                message = f"{node.id} has no implementation, and the run went on without it"
                return Violation(message, unless("release-gate", "dependency-order"))
            if run.history.crash:
                message = f"{node.id} has no implementation, and {run.history.crash} escaped"
                return Violation(message, unless("termination"))
        is_the_reason = run.first_failure > run.decided and run.stops.keys() == {Reason.FAILED}
        if run.decision is Decision.BLOCKED and (is_the_reason or not run.history.attempts):
            named = run.cause in [node.step for node in unwired]
            excused = run.stops.keys() - {Reason.FAILED, Reason.BROKEN}
            return named or (not excused and Violation(f"the cause is not {unwired[0].id}"))
        return run.decision is Decision.INVALID and not run.history.attempts
