"""Reads the history of a dynamic case as that of its unfolded graph."""

from dataclasses import replace

from joincheck.running.history import NEVER, Attempt, Fate, History
from joincheck.setting import Setting
from joincheck_reference.mapping import ITEM
from joincheck_reference.pausing import ANSWERS
from joincheck_reference.values import freeze, thaw

EXTRAS = (ITEM, ANSWERS)


def own_steps(setting: Setting, history: History) -> History:
    """Without another run's calls, the racers, and calls that a pause cut short."""
    last = {each.node: each for each in history.attempts}
    kept = []
    for attempt in history.attempts:
        node = setting.nodes.get(attempt.node)
        if node is None or (node.part and not node.wait):
            continue
        was_cut_short = attempt.cancelled < NEVER and attempt.fate is not Fate.TIMED_OUT
        if not (was_cut_short and "pause" in setting.used and attempt is not last[attempt.node]):
            kept.append(_with_extras_apart(attempt) if node.index or node.asks else attempt)
    return replace(history, attempts=kept)


def _with_extras_apart(attempt: Attempt) -> Attempt:
    inputs = thaw(attempt.inputs)
    extras = {key: inputs.pop(key) for key in EXTRAS if key in inputs}
    return replace(attempt, inputs=freeze(inputs), extras=extras)
