from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation
from joincheck.running.history import Finish


class Termination(Property):
    id = "termination"
    rule = "every run ends in one decision, with no escaped exception and no deadlock"
    reason = "The caller must learn what happened."
    fix = (
        "Catch a step's error where the step is awaited and turn it into a decision. Free slots "
        "and wake dependents in `finally`."
    )
    needs_idle_points = True
    needs_every_run = True
    follows = frozenset({"attempts", "dependency-order", "prompt-release"})

    def on_timeline(self, run: Run) -> Finding:
        history = run.history
        if history.crash:
            return Violation(f"an exception escaped: {history.crash}")
        if history.result is None and history.finish is Finish.QUIET:
            return Violation(f"deadlock: the run had not returned when {history.finish.value}")
        return history.result is not None
