"""Reads the history of a dynamic case as that of its unfolded graph."""

from dataclasses import replace

from joincheck.running.history import NEVER, Attempt, Fate, History
from joincheck.setting import Setting
from joincheck_reference import Node
from joincheck_reference.mapping import ITEM
from joincheck_reference.pausing import ANSWERS
from joincheck_reference.values import freeze, thaw

EXTRAS = (ITEM, ANSWERS)


def is_racer(node: Node | None) -> bool:
    return bool(node and node.part and not node.wait)


def own_steps(setting: Setting, history: History) -> History:
    """Without another run's calls, the racers, and calls that a pause cut short."""
    dropped = withdrawn(setting, history)
    kept = []
    for attempt in history.attempts:
        node = setting.nodes.get(attempt.node)
        if node is None or is_racer(node):
            continue
        if attempt not in dropped:
            kept.append(_with_extras_apart(attempt) if node.index or node.asks else attempt)
    return replace(history, attempts=kept)


def withdrawn(setting: Setting, history: History) -> set[Attempt]:
    """The calls that were told to stop before any timeout, as at a pause, and were made again."""
    if "pause" not in setting.used:
        return set()
    last = {each.node: each for each in history.attempts}
    return {
        each
        for each in history.attempts
        if each.cancelled < NEVER
        and each is not last[each.node]
        and (each.fate is not Fate.TIMED_OUT or history.well_after(each.ended, each.cancelled))
    }


def _with_extras_apart(attempt: Attempt) -> Attempt:
    inputs = thaw(attempt.inputs)
    extras = {key: inputs.pop(key) for key in EXTRAS if key in inputs}
    return replace(attempt, inputs=freeze(inputs), extras=extras)
