from joincheck.judging.observe import Run
from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import FeatureProperty, Finding, Violation, describe
from joincheck.running.history import REDELIVERY
from joincheck_reference.values import same


class Redelivery(FeatureProperty):
    id = "redelivery"
    rule = "a duplicate completion, or one from a worker whose lease is over, changes nothing"
    reason = "Queues deliver at least once."
    fix = (
        "Accept one completion for a node, from its current attempt, and ignore all others by "
        "node and attempt number."
    )
    feature = "redelivery"

    def disturbance(self, run: Run) -> str | None:
        return "after a redelivery" if run.history.signalled(REDELIVERY) else None

    def on_timeline(self, run: Run) -> Finding:
        return any(moment < run.decided for moment in run.history.signalled(REDELIVERY))

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        path, _, actual, _, _ = divergence
        first_hand = any(same(each.value, actual) for each in outcome.provenance.writes)
        for signal in outcome.run.history.signals:
            writes = signal.data["writes"] if signal.kind == REDELIVERY else {}
            if path in writes and same(writes[path], actual) and not first_hand:
                message = f"a second completion of {signal.data['node']} was accepted"
                return Violation(f"{message}: {describe(divergence)}")
        return None
