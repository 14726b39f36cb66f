from collections.abc import Iterator

from joincheck.judging.observe import Run, Stop
from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import FeatureProperty, Finding, Violation, describe, lookalikes
from joincheck_reference import Decision, invariants
from joincheck_reference.interpreter import Reason


class ReducerContract(FeatureProperty):
    id = "reducer-contract"
    rule = (
        "what breaks a reducer's input or output schema is never released, and one veto is enough"
    )
    reason = "A reducer is where conflicts are allowed, so it needs terms."
    fix = (
        "Check each write against the input schema before folding, and the result against the "
        "output schema after it."
    )
    feature = "declared_reducers"
    follows = frozenset({"attempts", "release-gate"})

    def stops(self, run: Run) -> Iterator[Stop]:
        for node, _ in invariants.bad_operands(run.setting.plan, run.endings(run.decided)):
            yield run.settled(node.id), Reason.BROKEN

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        if outcome.graph.reducers.get(divergence.path) != "any_veto":
            return None
        message = f"one veto should decide: {describe(divergence)}"
        return Violation(message, lookalikes(divergence), vague=True)

    def on_outcome(self, outcome: Outcome) -> Finding:
        plan, endings = outcome.plan, outcome.endings
        faults = [
            f"the input of {n.id} to {path}" for n, path in invariants.bad_operands(plan, endings)
        ]
        faults += [
            f"the output at {p}" for p in invariants.bad_folds(plan, endings, outcome.combined)
        ]
        if faults and outcome.released:
            return Violation(f"{faults[0]} breaks the reducer's schema, and the run was released")
        return bool(faults) and outcome.decision is Decision.INVALID
