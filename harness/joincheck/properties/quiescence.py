from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation
from joincheck.running.history import Fate


class Quiescence(Property):
    id = "quiescence"
    rule = "no step starts after the first idle point that follows a stopped run's return"
    reason = "A run that was refused must not go on working."
    fix = (
        "Before returning from a stopped run, cancel and await the tasks that have not started "
        "their step, retries and queued ones included."
    )
    needs_idle_points = True
    follows = frozenset()

    def on_timeline(self, run: Run) -> Finding:
        if run.decision is None or run.released:
            return False
        history = run.history
        for attempt in history.attempts:
            if history.instant[attempt.started] > history.instant[run.decided]:
                return Violation(f"{attempt.node} started after the run returned {run.decision}")
        work_was_left = len(run.activations) < len(run.setting.nodes) or any(
            each.fate is Fate.CANCELLED or each.ended > run.decided for each in history.attempts
        )
        return bool(run.activations) and work_was_left
