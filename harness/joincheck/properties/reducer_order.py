from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import Finding, Property, Violation, describe
from joincheck_reference.values import freeze


class ReducerOrder(Property):
    id = "reducer-order"
    rule = "an order-sensitive reducer folds in canonical order"
    reason = "A list's order is part of its value."
    fix = (
        "Collect the writes first, then fold them by depth and position in `nodes`, not by name "
        "or arrival."
    )
    needs = frozenset({"reducers", "declared_reducers"})

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        path, expected, actual, _, _ = divergence
        if (
            outcome.graph.reducers.get(path) == "append"
            and isinstance(expected, list)
            and isinstance(actual, list)
            and sorted(map(freeze, expected)) == sorted(map(freeze, actual))
        ):
            return Violation(f"the items are out of order: {describe(divergence)}")
        return None

    def on_outcome(self, outcome: Outcome) -> Finding:
        if not outcome.released:
            return False
        results = outcome.endings.succeeded
        return any(
            outcome.graph.reducers.get(path) == "append"
            and all(node.wait and node.id in results for node in (left, right))
            and results[left.id][path] + results[right.id][path]
            != results[right.id][path] + results[left.id][path]
            for left, _, right, path in outcome.run.setting.overlaps
        )
