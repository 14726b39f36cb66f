from bisect import bisect_left

from joincheck.judging.outcome import Outcome
from joincheck.judging.provenance import Write
from joincheck.properties.base import Finding, Property, Violation, unless
from joincheck_reference import Decision, Profile
from joincheck_reference.overlaps import Overlaps

_UNEVEN = {"map", "subgraphs", "any_join", "handlers", "streaming", "pause"}
"""Engines spend different numbers of supersteps on these."""


class GroupCommit(Property):
    id = "group-commit"
    rule = "a stopped run commits nothing from the depth of its failure or conflict onward"
    reason = "What a failure leaves must not depend on who was faster."
    fix = (
        "Hold back the writes of parallel nodes until all of them have succeeded without a "
        "conflict, then commit them together."
    )
    needs_idle_points = True
    needs_stopped_state = True
    follows = Property.follows | {"conflict-exact", "conflict-nested"}

    def on_outcome(self, outcome: Outcome) -> Finding:
        stop = _stop_depth(outcome)
        if stop is None or outcome.state is None or outcome.run.setting.used & _UNEVEN:
            return False

        def is_too_deep(write: Write) -> bool:
            return not write.from_failure and outcome.plan.depth[write.node.id] >= stop

        if not outcome.is_state_before(stop):
            found = outcome.provenance.any_culprit(outcome.state, is_too_deep)
            if found:
                # Above every failure, it is only a conflict that was not refused.
                depth = outcome.plan.depth
                by_conflict = outcome.decision is not Decision.CONFLICT and all(
                    depth[found.node.id] < depth[each.id] for each in outcome.failures
                )
                return Violation(
                    f"the run stopped at depth {stop}, and {found.path} of {found.node.id} "
                    f"at depth {outcome.plan.depth[found.node.id]} was committed",
                    unless("conflict-exact", "conflict-nested") if by_conflict else unless(),
                )
        return any(map(is_too_deep, outcome.provenance.writes))


def _stop_depth(outcome: Outcome) -> int | None:
    if outcome.decision not in (Decision.BLOCKED, Decision.HELD, Decision.CONFLICT):
        return None
    depths = [outcome.plan.depth[node.id] for node in outcome.failures]
    if outcome.profile is Profile.FAIL_CLOSED:
        depths += _depths(outcome, outcome.realised)
    if depths and not outcome.blurred:
        return min(depths)
    # Any of these may be the one that the executor saw, so only the deepest is certain.
    if outcome.decision is Decision.CONFLICT:
        depths += _depths(outcome, outcome.plan.conflicts)
    return max(depths, default=None)


def _depths(outcome: Outcome, conflicts: Overlaps) -> list[int]:
    """Of the shallowest conflict and of the deepest. Each is as deep as its deeper node."""
    depth = outcome.plan.depth

    def above(limit: int) -> Overlaps:
        return conflicts.among(lambda node: depth[node.id] <= limit)

    if not conflicts:
        return []
    deepest = max(depth[node.id] for node in outcome.plan.nodes_in(conflicts.nodes))
    return [bisect_left(range(deepest), True, key=lambda limit: bool(above(limit))), deepest]
