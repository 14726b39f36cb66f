from collections.abc import Iterator

from joincheck.judging.observe import Run, Stop
from joincheck.judging.outcome import Outcome
from joincheck.properties.base import FeatureProperty, Finding, Violation, unless
from joincheck_reference import Decision, invariants
from joincheck_reference.interpreter import Reason


class GroupPostconditions(FeatureProperty):
    id = "group-postconditions"
    rule = (
        "a group whose composed writes fail a postcondition is not built on, committed or released"
    )
    reason = "A later step may hide the damage from a check at the end."
    fix = (
        "Check a group when its last member settles, before committing it and before starting "
        "what comes after it."
    )
    feature = "groups"

    def stops(self, run: Run) -> Iterator[Stop]:
        for group in invariants.broken_groups(run.setting.plan, run.endings(run.decided)):
            yield max(map(run.settled, group["nodes"])), Reason.BROKEN

    def on_timeline(self, run: Run) -> Finding:
        plan, exercised = run.setting.plan, False
        for group in invariants.broken_groups(plan, run.endings(run.decided)):
            fails = f"the group {group['id']} fails a postcondition"
            settled, others = max(map(run.settled, group["nodes"])), unless("attempts")
            if run.released:
                return Violation(f"{fails}, and the run was released", others)
            for name, each in run.activations.items():
                if each.started > settled and invariants.follows_group(plan, each.node, group):
                    return Violation(f"{fails}, and {name} started after it", others)
            exercised = run.decision is Decision.INVALID
        return exercised

    def on_outcome(self, outcome: Outcome) -> Finding:
        state, provenance = outcome.state, outcome.provenance
        if state is None or outcome.decision is not Decision.INVALID:
            return False
        groups = invariants.broken_groups(outcome.plan, outcome.endings)
        # Of several, the executor may have stopped at any one.
        committed = [
            all(
                any(provenance.is_in(state, w) for w in provenance.writes if w.node.id == name)
                for name in group["nodes"]
            )
            for group in groups
        ]
        if groups and all(committed):
            message = f"the group {groups[0]['id']} fails a postcondition, and was committed"
            return Violation(message, unless("group-commit"))
        return False
