from collections import defaultdict
from collections.abc import Hashable, Iterable

from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import Finding, Property, Violation, describe, show
from joincheck_reference.paths import read
from joincheck_reference.values import same


class Isolation(Property):
    id = "isolation"
    rule = "a step's inputs are its view, whatever the order, and changing them reaches no one else"
    reason = "A step's answer must not depend on its siblings' speed."
    fix = (
        "Give each attempt a deep copy of the request plus its ancestors' writes, never the live "
        "state."
    )
    follows = Property.follows | {"projection"}

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        if divergence.reader is None or outcome.tampered:
            return None
        # If the write is also missing from the result, it was lost and not merely hidden.
        arrived = outcome.released and same(
            read(outcome.state or {}, divergence.path), divergence.expected
        )
        unless = frozenset(() if arrived else {"final-state"})
        return Violation(describe(divergence), unless, vague=True)

    def on_outcome(self, outcome: Outcome) -> Finding:
        if leak := outcome.tampered:
            return Violation(f"a step changed its inputs, and the change reached {leak}")
        return len(outcome.observed_inputs) > 1 and any(outcome.endings.succeeded.values())

    def must_agree(self, outcome: Outcome) -> Iterable[tuple[str, Hashable]]:
        if not outcome.released or outcome.tampered:
            return
        seen: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        for path, _, actual, reader, _ in outcome.glimpses:
            seen[reader.id if reader else ""].add((path, show(actual)))
        for node in outcome.run.setting.waited_for:
            yield f"what {node.id} receives", frozenset(seen.get(node.id, ()))

    def could_distort(self, outcome: Outcome) -> bool:
        return any(each.answer.mutates_inputs for each in outcome.run.history.attempts)
