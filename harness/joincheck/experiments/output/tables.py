"""A study as tables of plain text, which the terminal, Markdown and the page all show."""

from collections.abc import Sequence
from typing import NamedTuple

from joincheck.experiments.analysis import LATENCY, Arm, Comparison, Group, Summary
from joincheck.experiments.estimates import CONFIDENCE, Estimate
from joincheck.experiments.observations import Result
from joincheck.experiments.study import Study
from joincheck.reports.text import count

DECIDED = (Result.CORRECT, Result.REFUSED, Result.WRONG)
MAX_KINDS = 8
NOTHING = "-"

_PAIRED = (Result.CORRECT, Result.WRONG, LATENCY)


class Table(NamedTuple):
    title: str
    caption: str
    heading: Sequence[str]
    rows: list[list[str]]


def headline(study: Study) -> str:
    corpus = study.corpus
    sizes = count(len(corpus.workflows), "workflow"), count(len(corpus.conditions), "condition")
    return f"{corpus.name} ({corpus.kind}): {', '.join(sizes)}, seed {study.seed}"


def preamble(study: Study) -> list[str]:
    executors = (" ".join(filter(None, (e.executor, e.version))) for e in study.measured)
    return [
        study.corpus.kind.caveat,
        f"Each step passes alone. Executors: {', '.join(executors)}.",
        f"In brackets: {CONFIDENCE:.0%} intervals over the n workflows, each of which counts once.",
    ]


def tables(study: Study) -> list[Table]:
    found = []
    for group in (each for each in study.groups if each.interference is None):
        found.append(_rates(study, group))
        if group is study.groups[0]:
            found += [_by_condition(study, group), _by_executor(group), _by_kind(study)]
    return [each for each in found if each.rows]


def title(study: Study, group: Group) -> str:
    subjects = count(group.size, "control" if group.controls else "workflow")
    if group.faulted:
        return (
            f"{subjects} with an injected fault, {count(study.corpus.fault_trials, 'trial')} each"
        )
    return f"{subjects} without faults, {count(study.corpus.trials, 'trial')} each"


def results_shown(group: Group) -> Sequence[Result]:
    broken = (each.estimates.get(Result.BROKEN) for each in group.summaries)
    return list(Result) if any(each and each.value for each in broken) else DECIDED


def _rates(study: Study, group: Group) -> Table:
    measures = [*results_shown(group), LATENCY]
    rows = [
        [*each.arm, _size(each), *(_estimate(each.estimates.get(m), m) for m in measures)]
        for each in group.summaries
    ]
    heading = [*Arm._fields, "n", *map(label, measures)]
    return Table(title(study, group), _reach(study, group), heading, rows)


def _reach(study: Study, group: Group) -> str:
    """A condition that does not apply to a workflow still counts there, so say where it does."""
    corpus = study.corpus
    workflows = [each for each in corpus.workflows if each.is_control == group.controls]
    changed = {name: sum(name in w.changed for w in workflows) for name in corpus.conditions}
    partial = [f"{name} changes only {n}" for name, n in changed.items() if 0 < n < group.size]
    return f"Of these, {'; '.join(partial)}. The rest run as they are." if partial else ""


def _size(summary: Summary) -> str:
    unsupported = f" ({summary.unsupported} unsupported)" if summary.unsupported else ""
    return f"{summary.workflows}{unsupported}"


def _by_condition(study: Study, group: Group) -> Table:
    first = next(iter(study.corpus.conditions))
    pairs = [c for c in group.comparisons if c.baseline == c.arm._replace(condition=first)]
    caption = "Paired by workflow. p: exact sign test, adjusted for all comparisons of this group."
    return _differences(f"Each condition minus {first}", caption, pairs)


def _by_executor(group: Group) -> Table:
    first = group.summaries[0].arm.executor if group.summaries else ""
    pairs = [c for c in group.comparisons if c.baseline == c.arm._replace(executor=first)]
    return _differences(f"Each executor minus {first}", "", pairs)


def _differences(name: str, caption: str, comparisons: list[Comparison]) -> Table:
    found = {(each.arm, each.measure): each for each in comparisons}
    rows = [
        [*arm, str(first.workflows)]
        + [cell for each in _PAIRED for cell in _difference(found.get((arm, each)))]
        for (arm, measure), first in found.items()
        if measure == _PAIRED[0]
    ]
    heading = [cell for each in _PAIRED for cell in (label(each), "p")]
    return Table(name, caption, [*Arm._fields, "n", *heading], rows)


def _difference(comparison: Comparison | None) -> list[str]:
    if comparison is None:
        return [NOTHING, NOTHING]
    p = "<0.001" if comparison.p_adjusted < 0.001 else f"{comparison.p_adjusted:.3f}"
    return [_estimate(comparison.difference, comparison.measure, "+"), p]


def _by_kind(study: Study) -> Table:
    parts = [each for each in study.groups if each.interference and not each.faulted]
    largest = sorted(parts, key=lambda each: -each.size)[:MAX_KINDS]
    rows = [
        [*summaries[0].arm, *map(_shares, summaries)]
        for summaries in zip(*(each.summaries for each in largest), strict=True)
    ]
    caption = "Correct / refused / silently wrong, in %."
    caption += f" The {MAX_KINDS} largest of {len(parts)} kinds." if parts[MAX_KINDS:] else ""
    heading = [*Arm._fields, *(f"{each.interference} (n={each.size})" for each in largest)]
    return Table("By kind of interference", caption, heading, rows if len(parts) > 1 else [])


def _shares(summary: Summary) -> str:
    if not summary.workflows:
        return "unsupported"
    shares = " / ".join(_percent(summary.estimates[each].value) for each in DECIDED)
    return shares + (f" (n={summary.workflows})" if summary.unsupported else "")


def label(measure: str) -> str:
    return "latency, ms" if measure == LATENCY else f"{Result(measure).words}, %"


def _estimate(estimate: Estimate | None, measure: str, sign: str = "") -> str:
    def shown(number: float, sign: str = "") -> str:
        return f"{number:{sign}z.0f}" if measure == LATENCY else _percent(number, sign)

    if estimate is None:
        return NOTHING
    value, low, high = estimate
    interval = "" if low is None or high is None else f" [{shown(low)}, {shown(high)}]"
    return shown(value, sign if value else "") + interval


def _percent(share: float, sign: str = "") -> str:
    """A rare result is never rounded away."""
    text = f"{100 * share:{sign}z.0f}"
    if 1e-9 < share < 1 - 1e-9 and not sign:
        return {"0": "<1", "100": ">99"}.get(text, text)
    return text
