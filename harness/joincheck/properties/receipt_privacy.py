import re

from joincheck.judging.outcome import Outcome
from joincheck.properties.base import Finding, Property, Violation
from joincheck_reference.values import freeze

_CANARY = re.compile(rb"canary[\w-]*")


class ReceiptPrivacy(Property):
    id = "receipt-privacy"
    rule = "neither receipt nor trace holds a body: nothing of the request or of a step's output"
    reason = "Receipts are kept and shown where bodies must not be."
    fix = "Record ids, paths and hashes, never values. Error messages often quote them too."
    needs = frozenset({"receipt"})
    follows = frozenset()

    def on_outcome(self, outcome: Outcome) -> Finding:
        run = outcome.run
        if run.accounts is None:
            return False
        bodies = freeze([outcome.request, [each.answer.writes for each in run.history.attempts]])
        planted = set(_CANARY.findall(bodies))
        # Names and paths belong in a receipt, even if the user has called one "canary".
        planted -= set(_CANARY.findall(freeze(outcome.graph.to_json()) if planted else b""))
        for leaked in sorted(planted.intersection(_CANARY.findall(run.accounts))):
            return Violation(f"the receipt or the trace holds {leaked.decode()!r}, from a body")
        return bool(planted)
