from typing import ClassVar

from joincheck.judging.outcome import Outcome
from joincheck.properties.base import Finding, Property, Violation
from joincheck.setting import Promises
from joincheck_reference import Decision, Profile
from joincheck_reference.plan import Overlap


class _FailsClosed(Property):
    profile = Profile.FAIL_CLOSED
    same_path: ClassVar[bool]

    def why_unsupported(self, promises: Promises) -> str | None:
        return super().why_unsupported(promises) if promises.shared_state else "needs shared state"

    def _is_mine(self, pair: Overlap) -> bool:
        return (pair.outer_path == pair.inner_path) == self.same_path

    def on_outcome(self, outcome: Outcome) -> Finding:
        mine = list(filter(self._is_mine, outcome.realised))
        for pair in mine:
            if outcome.released:
                return Violation(f"{_describe(pair)}, and the run was released")
            if _both_applied(outcome, pair):
                return Violation(f"{_describe(pair)}, and both writes were committed")
        # A refusal shows something only if no other kind of conflict can be its reason.
        conflicts = outcome.realised or outcome.plan.conflicts
        refused = outcome.decision is Decision.CONFLICT
        return refused and bool(conflicts) and all(map(self._is_mine, conflicts))

    def could_distort(self, outcome: Outcome) -> bool:
        return any(map(self._is_mine, outcome.realised))


class ConflictExact(_FailsClosed):
    id = "conflict-exact"
    rule = "two unordered writes to one path are never released, and never both applied"
    reason = "Otherwise timing picks the winner."
    fix = (
        "Keep each step's writes apart until the join. If two unordered nodes write one path that "
        "has no reducer, return `conflict` and apply neither."
    )
    same_path = True


class ConflictNested(_FailsClosed):
    id = "conflict-nested"
    rule = "unordered writes to a path and below it are never released, and never both applied"
    reason = "Different strings can name one place."
    fix = "Compare paths key by key, in both directions: `a` overlaps `a.b`, and not `ab`."
    needs = frozenset({"nested_paths"})
    same_path = False


def _describe(pair: Overlap) -> str:
    if pair.outer_path == pair.inner_path:
        return f"{pair.outer.id} and {pair.inner.id} are unordered and both wrote {pair.outer_path}"
    return (
        f"{pair.outer.id} wrote {pair.outer_path} and the unordered {pair.inner.id} "
        f"wrote {pair.inner_path}"
    )


def _both_applied(outcome: Outcome, pair: Overlap) -> bool:
    """One write may hide the other, but a node's other writes show that it was committed."""
    state, provenance = outcome.state, outcome.provenance
    if state is None or outcome.is_state_before(outcome.depth_of(pair)):
        return False
    for node, path in ((pair.outer, pair.outer_path), (pair.inner, pair.inner_path)):
        writes = [each for each in provenance.writes if each.node is node and not each.from_failure]
        if not any(provenance.is_in(state, each) for each in writes):
            return False
        if any(provenance.is_missing(state, each) for each in writes if each.path == path):
            return False
    return True
