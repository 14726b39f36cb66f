from collections.abc import Hashable, Iterable

from joincheck.judging.outcome import Outcome
from joincheck.properties.base import Property
from joincheck.running.tampering import is_marked
from joincheck_reference.values import State, same


class _Result:
    """Equal to another if their hashes are, which it is quicker not to work out."""

    def __init__(self, state: State) -> None:
        self.state = state

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Result) and same(self.state, other.state)

    def __hash__(self) -> int:
        return len(self.state)


class StableHash(Property):
    id = "stable-hash"
    rule = "runs whose nodes end alike give one decision and one hash, whatever the order"
    reason = "Latency must not be part of the result."
    fix = (
        "Don't merge as steps finish. Collect their writes, and merge them at the join in "
        "canonical order."
    )
    needs_idle_points = True

    def must_agree(self, outcome: Outcome) -> Iterable[tuple[str, Hashable]]:
        if not outcome.blurred:
            yield "the decision", outcome.decision
        if outcome.released and outcome.state is not None and not is_marked(outcome.run.state):
            yield "the result", _Result(outcome.state)
