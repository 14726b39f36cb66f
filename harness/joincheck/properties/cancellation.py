from collections.abc import Iterator

from joincheck.case import Event
from joincheck.judging.observe import Run, Stop
from joincheck.properties.base import FeatureProperty, Finding, Violation, unless
from joincheck.running.history import NEVER
from joincheck.running.tampering import is_marked
from joincheck_reference import Decision
from joincheck_reference.interpreter import Reason
from joincheck_reference.model import INPUT
from joincheck_reference.unfolding import input_checks


class Cancellation(FeatureProperty):
    id = "cancellation"
    rule = "once the caller has cancelled, no step starts, nothing is released, and the run says so"
    reason = "The caller has stopped listening."
    fix = (
        "Look at the cancellation just before each call and each release, after any wait for a "
        "worker or a backoff."
    )
    feature = "cancel"
    needs_idle_points = True

    def stops(self, run: Run) -> Iterator[Stop]:
        return ((moment, Reason.CANCELLED) for moment in run.history.signalled(Event.CANCEL))

    def on_timeline(self, run: Run) -> Finding:
        history, cancelled = run.history, run.stops.get(Reason.CANCELLED)
        if cancelled is None:
            return False
        for attempt in history.attempts:
            if history.well_after(attempt.started, cancelled):
                return Violation(f"{attempt.node} started after the caller had cancelled")
        checked = run.cleared(each.id for each in input_checks(run.setting.plan.order))
        if history.openings(INPUT) and history.well_after(checked, cancelled):
            return Violation("the input boundary opened after the caller had cancelled")
        if run.decision in (None, Decision.CANCELLED):
            return run.decision is not None and run.completed() > cancelled
        completed = (
            run.completed() if run.decision in (Decision.RELEASED, Decision.INVALID) else NEVER
        )
        others = (moment for reason, moment in run.stops.items() if reason is not Reason.CANCELLED)
        settled = min(completed, run.first_failure, *others)
        refused = run.decision is Decision.CONFLICT and run.setting.plan.conflicts
        if history.well_after(settled, cancelled) and not refused:
            return Violation(f"the caller cancelled first, and the run was {run.decision}")
        return False


class CancelDrain(FeatureProperty):
    id = "cancel-drain"
    rule = "a cancelled run cancels or awaits each waited-for step that is in flight"
    reason = "Otherwise it works on, unowned."
    fix = "Keep a handle on each step in flight, and cancel or await them all before returning."
    feature = "cancel"
    needs_idle_points = True

    def on_timeline(self, run: Run) -> Finding:
        if run.decision is not Decision.CANCELLED or Reason.CANCELLED not in run.stops:
            return False
        history, cancelled = run.history, run.stops[Reason.CANCELLED]
        waited_for = (each for each in history.attempts if run.setting.nodes[each.node].wait)
        in_flight = [each for each in waited_for if each.started < cancelled < each.ended]
        for each in in_flight:
            if history.well_after(min(each.ended, each.cancelled), run.decided):
                return Violation(
                    f"the run returned cancelled, and left {each.node} running", unless("deadline")
                )
        return bool(in_flight)


class CancelFinal(FeatureProperty):
    id = "cancel-final"
    rule = "a late result changes nothing of a cancelled run, and never reopens it"
    reason = "A late result must not reopen a decision."
    fix = (
        "Make `cancelled` a final status that a step's completion cannot overwrite, and return a "
        "copy of the state."
    )
    feature = "cancel"

    def on_timeline(self, run: Run) -> Finding:
        history = run.history
        if run.decision is not Decision.CANCELLED:
            return False
        if history.openings():
            return Violation("the run was cancelled, and later released")
        if history.rewrite:
            what, before, after = history.rewrite
            message = f"after the cancellation, {what} changed from {before.decode()} to "
            tampered = unless("isolation") if is_marked(before + after) else unless()
            return Violation(message + after.decode(), tampered)
        return any(each.ended > run.stops.get(Reason.CANCELLED, NEVER) for each in history.attempts)
