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
        if not outcome.released or not outcome.graph.reducers:
            return False
        results, reducers = outcome.endings.succeeded, outcome.graph.reducers
        appends = outcome.plan.overlaps().at(lambda _, path: reducers.get(path) == "append")
        return any(
            results[left.id][path] + results[right.id][path]
            != results[right.id][path] + results[left.id][path]
            for left, _, right, path in appends.among(lambda n: n.wait and n.id in results)
        )
