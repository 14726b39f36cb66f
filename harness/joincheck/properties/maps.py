from joincheck.judging.observe import Run
from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import (
    DynamicProperty,
    Finding,
    Violation,
    describe,
    lookalikes,
    show,
    unless,
)
from joincheck.running.history import NEVER
from joincheck_reference import parts
from joincheck_reference.mapping import ITEM
from joincheck_reference.model import Kind
from joincheck_reference.paths import ABSENT
from joincheck_reference.values import Json, freeze, same

_STALE_LIST = unless("dependency-order", "attempts", "loop-bound")


class MapItems(DynamicProperty):
    id = "map-items"
    rule = "each item of a map is activated once, with its own value, and nothing else is"
    reason = "An item that runs twice acts twice."
    fix = (
        "Read the list once, when the node's dependencies have settled, and give each index a task "
        "and a result of its own. Don't key them by value, and bind each item at once."
    )
    feature = "map"

    def on_timeline(self, run: Run) -> Finding:
        setting, endings, until = run.setting, run.endings(NEVER), run.inputs_count_until()
        for attempt in run.repeats:
            if setting.nodes[attempt.node].kind is Kind.ITEM:
                return Violation(f"{attempt.node} was activated a second time", _STALE_LIST)
        exercised = False
        for name, activation in run.activations.items():
            node = activation.node
            if node.kind is not Kind.ITEM or run.cleared(node.depends_on) > activation.started:
                continue
            item = parts.own_item(setting.plan, setting.case.request, endings, node)
            for attempt in (each for each in activation.attempts if each.started < until):
                if item is ABSENT:
                    return Violation(f"{name} ran, and the list has no such item", _STALE_LIST)
                if not same(given := attempt.extras.get(ITEM, ABSENT), item):
                    return Violation(f"{name} got {show(given)}, not {show(item)}", _STALE_LIST)
                exercised = True
        begun = {each.node.owner for each in run.activations.values() if each.node.index}
        for node in setting.plan.order if run.released else ():
            if node.kind is Kind.ITEM and node.owner in begun and run.passed_over(node):
                return Violation(f"{node.id} never ran", unless("map-join", "release-gate"))
        return exercised


def _is_of_a_map(outcome: Outcome, path: str) -> bool:
    """Whether nothing but a map could have written there."""
    writers = [node for node in outcome.plan.order if path in node.changes]
    return bool(writers) and all(node.kind is Kind.COLLECTOR for node in writers)


def _unordered(value: Json) -> bytes:
    return freeze(
        sorted(_unordered(e).decode() for e in value) if isinstance(value, list) else value
    )


class MapOrder(DynamicProperty):
    id = "map-order"
    rule = "the results of a map are in the order of its items"
    reason = "Position is what ties a result to its item."
    fix = "Put each result at its item's index, in place of appending it as it arrives."
    feature = "map"

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        path, expected, actual, _, _ = divergence
        is_mapped = any(node.map and path in node.writes for node in outcome.plan.order)
        if (
            is_mapped
            and ABSENT not in (expected, actual)
            and _unordered(expected) == _unordered(actual)
        ):
            return Violation(f"the results are out of order: {describe(divergence)}")
        return None

    def on_outcome(self, outcome: Outcome) -> Finding:
        collectors = (node for node in outcome.plan.order if node.kind is Kind.COLLECTOR)
        results = (outcome.endings.succeeded.get(node.id, {}) for node in collectors)
        return outcome.released and any(v != v[::-1] for each in results for v in each.values())


class MapJoin(DynamicProperty):
    id = "map-join"
    rule = "what follows a map starts once, after all its items, with all their results"
    reason = "The width is not known until the run, so no join can count on it."
    fix = (
        "Record how many items each activation of the map has, zero too, and let a join count "
        "the map as arrived only when that many have."
    )
    feature = "map"

    def disturbance(self, run: Run) -> str:
        return "with a map"

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        if not _is_of_a_map(outcome, divergence.path):
            return None
        is_clear = isinstance(divergence.actual, list) and not outcome.failed_with_writes
        return Violation(describe(divergence), unless() if is_clear else lookalikes(divergence))

    def on_outcome(self, outcome: Outcome) -> Finding:
        return outcome.released
