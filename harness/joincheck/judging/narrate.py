"""Tells a run in a few words: `a, then b and c together, then release`."""

from collections import Counter
from itertools import groupby

from joincheck.case import Act
from joincheck.judging.observe import Run
from joincheck.running.history import NEVER, REDELIVERY, RESTART, Attempt, Fate, Note
from joincheck_reference.model import INPUT


def narrate(run: Run, name_limit: bool = True) -> str:
    """With `name_limit`, it ends on the run's worker count if that is not the graph's."""
    history = run.recorded
    calls = Counter(each.node for each in history.attempts)
    events = [event for each in history.attempts for event in _events(each, calls[each.node] > 1)]
    events += [(each.moment, _signal(each)) for each in history.signals]
    events += [(each.moment, "the input boundary") for each in history.openings(INPUT)]
    if any(run.decided < moment for moment, _ in events):
        events.append((run.decided, "release" if run.released else "return"))
    phrases = []
    for _, group in groupby(
        sorted(events), key=lambda e: (history.instant[e[0]], e[0] < run.decided)
    ):
        words = [text for _, text in group]
        phrases.append(" and ".join(words) + (" at once" if len(words) > 1 else ""))
    story = ", then ".join(phrases) or "no step answered"
    if name_limit and run.workers != run.setting.case.graph.max_parallel:
        story += f" (max_parallel {run.workers or 'unset'})"
    return story


def _signal(signal: Note) -> str:
    if signal.kind == REDELIVERY:
        return "{node}#{attempt} is redelivered".format_map(signal.data)
    return "a crash" if signal.kind == RESTART else signal.kind


def _events(attempt: Attempt, repeated: bool) -> list[tuple[int, str]]:
    name = f"{attempt.node}#{attempt.number}" if repeated else attempt.node
    timed_out = attempt.fate is Fate.TIMED_OUT
    events = [(attempt.ended, f"{name} times out")] if timed_out else []
    if attempt.answered != NEVER:
        verb = " fails" if attempt.answer.act is Act.FAIL else " answers" if timed_out else ""
        events.append((attempt.answered, name + verb + (" late" if timed_out else "")))
    return events
