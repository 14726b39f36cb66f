from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Violation
from joincheck.properties.receipt import AboutReceipts
from joincheck.running.history import NEVER, REDELIVERY, Fate


class LateResults(AboutReceipts):
    id = "late-results"
    rule = "a result that comes after the run has returned is recorded apart from the decision"
    reason = "The worker's result and the decision are two records."
    fix = (
        "Leave a callback on each step that outlives the run, and let it record the result "
        "without touching the decision."
    )

    def on_timeline(self, run: Run) -> Finding:
        history = run.recorded
        if history.result is None:
            return False
        records = history.noted("record_late")
        # What a released run was built on is not late.
        used = run.setting.waited_for if run.released and not run.restarted else ()
        accepted = {run.settled(node.id) for node in used}
        arrivals = [
            (a.answered, a.node)
            for a in history.attempts
            if a.fate is not Fate.SUCCEEDED or a.answered not in accepted
        ]
        arrivals += [(s.moment, s.data["node"]) for s in history.signals if s.kind == REDELIVERY]
        for moment, _, data in records:
            if not any(node == data["node"] and arrived < moment for arrived, node in arrivals):
                return Violation(f"a late result of {data['node']} is recorded, and none had come")
        late = [
            each
            for each in history.attempts
            if each.fate is Fate.SUCCEEDED
            and each.answered < NEVER
            and history.well_after(each.answered, history.result.moment)
        ]
        for each in late:
            if not any(r.data["node"] == each.node and r.moment > each.answered for r in records):
                return Violation(f"{each.node} answered after the run, and no record was made")
        return bool(late)
