from joincheck.judging.observe import Run
from joincheck.properties.base import DynamicProperty, Finding, Violation, unless
from joincheck.running.history import Fate


def _handlers(run: Run) -> set[str]:
    """A handler that asks is behind its question, which has taken over the field."""
    declared = {node.id for node in run.setting.case.graph.nodes if node.handler}
    return {node.id for node in run.setting.plan.order if node.step in declared}


class HandlerOnce(DynamicProperty):
    id = "handler-once"
    rule = "a handler is activated once if its node fails for good, and otherwise never"
    reason = "It compensates, and a refund is paid once."
    fix = (
        "Start the handler only when the retries are used up, and store its result under a key "
        "that a resumed run looks for."
    )
    feature = "handlers"

    def on_timeline(self, run: Run) -> Finding:
        handlers = _handlers(run)
        for attempt in run.repeats:
            if attempt.node in handlers:
                is_retried = run.activations[attempt.node].last.fate is not Fate.SUCCEEDED
                masks = unless("attempts") if is_retried else unless()
                return Violation(f"the handler {attempt.node} ran a second time", masks)
        ran = sorted(handlers & run.activations.keys())
        for name in ran:
            activation = run.activations[name]
            if name in run.skipped or run.cleared(activation.node.depends_on) > activation.started:
                message = f"the handler {name} ran, and its node had not failed for good"
                return Violation(message, unless("attempts", "loop-bound", "pause-answer"))
        for name in sorted(handlers) if run.released else ():
            if run.passed_over(run.setting.nodes[name]):
                message = f"the handler {name} never ran, and its node had failed for good"
                return Violation(message, unless("release-gate", "pause-resume"))
        return bool(ran)


class HandledError(DynamicProperty):
    id = "handled-error"
    rule = "a handled error does not stop the run, which keeps every other property"
    reason = "Otherwise the handler only hides the error for a while."
    fix = (
        "Once the handler has succeeded, settle the node as done: for its dependents, for joins, "
        "and in whatever list of errors ends the run."
    )
    feature = "handlers"

    def disturbance(self, run: Run) -> str:
        return "with a handler"

    def on_timeline(self, run: Run) -> Finding:
        return run.released and not _handlers(run).isdisjoint(run.activations)
