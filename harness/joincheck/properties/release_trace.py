from joincheck.judging import accounts
from joincheck.judging.outcome import Outcome
from joincheck.properties.base import Finding, Violation
from joincheck.properties.receipt import AboutReceipts, difference
from joincheck_reference import interpreter, receipts
from joincheck_reference.interpreter import DECISIONS, Reason

_NEED_NO_PROOF = {Reason.JOINED, Reason.BROKEN, Reason.CONFLICT}
"""Each is the only reason for its decision, which is judged already."""


class ReleaseTrace(AboutReceipts):
    id = "release-trace"
    rule = "the trace says why the boundary opened or stayed shut, and agrees with the receipt"
    reason = "It must tell why the boundary opened."
    fix = (
        "Record the reason where the decision is made, and write both trace and receipt from that "
        "record."
    )

    def on_outcome(self, outcome: Outcome) -> Finding:
        if not accounts.is_well_formed(outcome):
            return False
        trace, steps = outcome.accounts["trace"], outcome.accounts["receipt"]["steps"]
        failures = interpreter.required_failures(outcome.plan, accounts.claimed_endings(outcome))
        stops = outcome.run.stops.keys() | map(interpreter.failure_reason, failures)
        reason = Reason(trace["reason"])
        if reason not in stops | _NEED_NO_PROOF or DECISIONS[reason] is not outcome.decision:
            return Violation(f"the run was {outcome.decision}, and not for the reason {reason}")
        wrong = difference(trace, receipts.trace(outcome.graph, reason, steps))
        return Violation(f"the trace {wrong}") if wrong else True
