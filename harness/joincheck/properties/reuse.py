from dataclasses import replace

from joincheck.calls import CANARY, FAILED_CANARY, OTHER
from joincheck.case import OTHER_RUN, Act, Case
from joincheck.judging.observe import Run
from joincheck.properties.base import DynamicProperty, Finding, Violation
from joincheck.running.history import NEVER
from joincheck.setting import Setting
from joincheck_reference.values import freeze


def _reached_by(run: Run, canary: str) -> str | None:
    own = (each for each in run.recorded.attempts if not each.node.startswith(OTHER))
    seen = [(f"{each.node} received", each.inputs) for each in own]
    seen += [("the stream holds", freeze(each.data)) for each in run.history.noted("emit")]
    seen += [("the state is", run.state or b"")]
    return next((f"{who} {data.decode()}" for who, data in seen if canary.encode() in data), None)


class FailureIsolation(DynamicProperty):
    id = "failure-isolation"
    rule = "nothing that a failed attempt of another run wrote reaches this one"
    reason = "Even an engine that keeps state on purpose must not keep half a result."
    fix = "Drop a run's pending writes and messages in `finally`, however it ends."
    feature = "reuse"

    def on_timeline(self, run: Run) -> Finding:
        if leak := _reached_by(run, FAILED_CANARY):
            return Violation(leak)
        others = (each for each in run.recorded.attempts if each.node.startswith(OTHER))
        failed = (each for each in others if each.answer.act is Act.FAIL and each.answer.writes)
        return any(each.answered < run.decided < NEVER for each in failed)


class RunIsolation(DynamicProperty):
    id = "run-isolation"
    rule = "runs on one instance share nothing, and each gives what it gives on a fresh one"
    reason = "The other run may be another customer's."
    fix = "Keep all that belongs to a run in an object that `run` creates, never on the instance."
    feature = "reuse"
    follows = frozenset({"failure-isolation"})
    twin_words = "on a used instance", "on a fresh one"

    def disturbance(self, run: Run) -> str:
        return "beside another run" if run.setting.other["overlaps"] else "after another run"

    def twin(self, setting: Setting) -> Case:
        scripts = setting.case.steps.items()
        steps = {name: tuple(a for a in each if a.only != OTHER_RUN) for name, each in scripts}
        return replace(setting.case, events=(), steps=steps)

    def on_timeline(self, run: Run) -> Finding:
        leak = _reached_by(run, CANARY)
        return Violation(leak) if leak else run.decision is not None
