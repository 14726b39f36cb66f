from joincheck.case import Event
from joincheck.judging.observe import Run
from joincheck.judging.outcome import Outcome
from joincheck.properties.base import FeatureProperty, Finding, Violation, show, unless
from joincheck.running.history import NEVER, Note
from joincheck.running.signals import RESOLUTION
from joincheck.running.virtual import EXACT_TICKS
from joincheck_reference import Decision
from joincheck_reference.model import HOLD


class Hold(FeatureProperty):
    id = "hold"
    rule = "a hold has its owner, ends once by resolution or expiry, and never passes for success"
    reason = "Without an end, a hold is a queue. As a success, it is a hole."
    fix = (
        "Give `held` its own path to the end of the run, with the declared owner and a timer for "
        "its expiry, and none to release."
    )
    feature = "hold"
    needs_idle_points = True

    def on_timeline(self, run: Run) -> Finding:
        for name, each in run.activations.items():
            failed = each.node.on_failure == HOLD and each.failed
            if failed and each.last.ended < run.went_past(each.node) < NEVER:
                message = f"{name} failed into a hold, and the run went on"
                return Violation(message, unless("release-gate", "dependency-order", "attempts"))
        opened = run.history.noted("open_hold")
        if run.decision is not Decision.HELD:
            stray = opened and run.decision
            return bool(stray) and Violation(f"a hold was opened, and the run was {run.decision}")
        if run.history.openings():
            return Violation("the run was held, and later released")
        declared = run.setting.case.graph.hold
        if [each.data for each in opened] != [declared]:
            given = show([each.data for each in opened])
            return Violation(f"the holds opened were {given}, and should be one: {show(declared)}")
        return _judge_ending(run, opened[0])

    def on_outcome(self, outcome: Outcome) -> Finding:
        kinds = {Decision.HELD, Decision.BLOCKED}
        if outcome.decision in kinds - outcome.allowed and (right := kinds & outcome.allowed):
            return Violation(f"the run was {outcome.decision}, and should be {min(right)}")
        return False


def _judge_ending(run: Run, opened: Note) -> Finding:
    history, expires_ms = run.history, opened.data["expires_ms"]
    closed, resolved = history.noted("close_hold"), history.signalled(Event.RESOLVE)
    if not closed:
        # In real time, nobody watches for as long as a hold lasts.
        watched = resolved or not history.early_share
        return bool(watched) and Violation("the hold stayed open, past its resolution or expiry")
    expected = RESOLUTION if resolved else "expired"
    if (given := [each.data["resolution"] for each in closed]) != [expected]:
        return Violation(f"the hold was closed as {show(given)}, and should be once: {expected}")
    lasted = history.ms[closed[0].moment] - history.ms[opened.moment]
    ticks = history.instant[closed[0].moment] - history.instant[opened.moment]
    late = lasted > 2 * expires_ms and ticks < EXACT_TICKS and not history.early_share
    if not resolved and (late or lasted < history.earliest(expires_ms)):
        return Violation(f"a hold of {expires_ms} ms expired after {lasted:.0f} ms")
    return True
