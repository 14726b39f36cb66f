from collections.abc import Iterator

from joincheck.case import Event
from joincheck.judging.observe import Run, Stop
from joincheck.properties.base import FeatureProperty, Finding, Violation, unless
from joincheck_reference import Decision
from joincheck_reference.interpreter import Reason


class Revocation(FeatureProperty):
    id = "revocation"
    rule = "no attempt starts once the pinned policy is revoked"
    reason = "Pinning a revision does not make it valid for ever."
    fix = (
        "Ask about the policy just before each call, after any wait for a worker or a backoff, "
        "not once for the run."
    )
    feature = "authority"
    needs_idle_points = True

    def stops(self, run: Run) -> Iterator[Stop]:
        for event in (Event.REVOKE_FIRST, Event.REVOKE):
            yield from ((moment, Reason.REVOKED) for moment in run.history.signalled(event))

    def on_timeline(self, run: Run) -> Finding:
        history, revoked = run.history, run.stops.get(Reason.REVOKED)
        if revoked is None:
            return False
        from_the_start = history.signalled(Event.REVOKE_FIRST)
        for each in history.attempts:
            if from_the_start or history.well_after(each.started, revoked):
                return Violation(f"attempt {each.number} of {each.node} ran on a revoked policy")
        return run.decision is Decision.BLOCKED and run.first_failure > run.decided


class PinnedRevision(FeatureProperty):
    id = "pinned-revision"
    rule = "a run keeps to the revision of the policy that it was compiled with"
    reason = "One request must not be judged by two policies."
    fix = (
        "Keep the revision with the compiled graph, and name it in every question about the policy."
    )
    feature = "authority"

    def on_timeline(self, run: Run) -> Finding:
        history, pinned = run.history, run.setting.case.graph.policy
        asked = history.noted("authorize")
        for each in asked:
            if each.data["revision"] != pinned:
                return Violation(f"the run moved from {pinned!r} to {each.data['revision']!r}")
        for republished in history.signalled(Event.REPUBLISH):
            if run.decision is Decision.BLOCKED and republished < run.decided < run.stopping:
                message = "a newer revision stopped the run, although its own was not revoked"
                return Violation(message, unless("final-state", "attempts"))
            return any(each.moment > republished for each in asked)
        return False
