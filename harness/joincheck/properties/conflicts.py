from collections.abc import Iterator
from typing import ClassVar

from joincheck.judging.outcome import Outcome
from joincheck.judging.provenance import Write
from joincheck.properties.base import Finding, Property, Violation
from joincheck.setting import Promises
from joincheck_reference import Decision, Node, Profile
from joincheck_reference.overlaps import Overlap, Overlaps


class _FailsClosed(Property):
    profile = Profile.FAIL_CLOSED
    same_path: ClassVar[bool]

    def why_unsupported(self, promises: Promises) -> str | None:
        return super().why_unsupported(promises) if promises.shared_state else "needs shared state"

    def _is_mine(self, outer_path: str, inner_path: str) -> bool:
        return (outer_path == inner_path) == self.same_path

    def on_outcome(self, outcome: Outcome) -> Finding:
        if not outcome.plan.conflicts:
            return False
        mine = outcome.realised.at(self._is_mine)
        for pair in mine if outcome.released else ():
            return Violation(f"{_describe(pair)}, and the run was released")
        for pair in _both_applied(outcome, mine):
            return Violation(f"{_describe(pair)}, and both writes were committed")
        # A refusal shows something only if no other kind of conflict can be its reason.
        clashes = (outcome.realised or outcome.plan.conflicts).clashes
        refused = outcome.decision is Decision.CONFLICT
        return refused and all(self._is_mine(e.outer_path, e.inner_path) for e in clashes)

    def could_distort(self, outcome: Outcome) -> bool:
        return bool(outcome.realised.at(self._is_mine))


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


def _both_applied(outcome: Outcome, conflicts: Overlaps) -> Iterator[Overlap]:
    """One write may hide the other, but a node's other writes show that it was committed."""
    if (state := outcome.state) is None:
        return

    def writes(node: Node) -> list[Write]:
        return [each for each in outcome.provenance.of(node) if not each.from_failure]

    def shows(node: Node) -> bool:
        return any(outcome.provenance.is_in(state, each) for each in writes(node))

    def lacks(node: Node, path: str) -> bool:
        return any(outcome.provenance.is_missing(state, e) for e in writes(node) if e.path == path)

    # If the state is that before the shallower node, it is that before the deeper one too.
    unexplained = conflicts.among(lambda n: not outcome.is_state_before(outcome.plan.depth[n.id]))
    for pair in unexplained.among(shows):
        if not lacks(pair.outer, pair.outer_path) and not lacks(pair.inner, pair.inner_path):
            yield pair
