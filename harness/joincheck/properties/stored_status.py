from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation, unless
from joincheck.running.history import Finish
from joincheck_reference import Decision

_DECISIONS = frozenset(Decision)


class StoredStatus(Property):
    id = "stored-status"
    rule = "the stored status ends as the run's decision, is never early, and is never replaced"
    reason = "Others read the store, not the return value."
    fix = "Store the decision in one place, and let no step's completion write a status after it."
    needs = frozenset({"status"})
    needs_idle_points = True
    keeps_its_failures = True
    follows = Property.follows | {"release-final"}

    def on_timeline(self, run: Run) -> Finding:
        stored = run.history.noted("store_status")
        if run.restarted or run.history.result is None or not (stored or run.activations):
            return False
        decided, status = None, "unset"
        for moment, _, data in stored:
            status = data["status"]
            if decided not in (None, status):
                return Violation(f"the stored status went from {decided} to {status}")
            if status == Decision.RELEASED and run.released and moment < run.completed():
                return Violation("released was stored while a step was still to settle")
            decided = status if status in _DECISIONS else None
        if status != run.decision and run.history.finish is not Finish.RUNAWAY:
            message = f"the run was {run.decision}, and its stored status is {status}"
            return Violation(message, unless("cancel-final"))
        return True
