"""The sentences about a whole report, which every format shares. They are plain, unescaped text."""

from collections import Counter
from collections.abc import Iterator

from joincheck.features import FEATURES
from joincheck.features.base import FurtherFeature
from joincheck.features.dynamic import DynamicFeature
from joincheck.properties import PROPERTIES
from joincheck.report import INTERRUPTED, Change, PropertyResult, Report, Verdict
from joincheck.reports.text import count

MAX_UNSUPPORTED_ROWS = 3
"""Of further features. Most executors have few, and the rest would fill the screen."""


def executor(report: Report) -> str:
    return " ".join(filter(None, (report.target, report.executor_version)))


def headline(report: Report) -> str:
    """Follows the executor's name, and agrees with the exit status."""
    good, bad = "conforms", "does not conform"
    if report.is_replay:
        good, bad = "passes what was replayed", "fails what was replayed"
    elif report.shard:
        where = "in shard {number}/{of}".format_map(report.shard)
        good, bad = f"has no {'new ' * bool(report.standing)}failure {where}", f"fails {where}"
    elif report.standing:
        good, bad = "matches its baseline", "departs from its baseline"
    others = {2: "broke down", 3: "could not be judged", INTERRUPTED: "was interrupted"}
    return ({0: good, 1: bad} | others)[report.exit_status]


def totals(report: Report) -> str:
    counts = {verdict.value: len(report.with_verdict(verdict)) for verdict in Verdict}
    counts[Verdict.FAIL] -= len(report.known)
    counts["known to fail"] = len(report.known)
    verdicts = ", ".join(f"{number} {verdict}" for verdict, number in counts.items() if number)
    effort = f"{count(report.cases, 'case')}, {count(report.runs, 'run')}, seed {report.seed}"
    if report.transport == "real time":
        effort += ", in real time"
    if not report.complete:
        effort += "; stopped early"
    if report.unjudged_runs:
        effort += f"; {count(report.unjudged_runs, 'run')} could not be judged"
    return f"{verdicts} ({effort})"


def evidence(result: PropertyResult) -> str:
    if result.reason:
        return result.reason
    sampled = result.cases - result.exhausted
    return (
        f"{count(result.cases, 'case')} ({result.exhausted:,} in all orders, {sampled:,} sampled)"
    )


def folded(report: Report) -> list[str]:
    """The unsupported properties that get one line together, in place of a row each."""
    further = [name for name in report.with_verdict(Verdict.UNSUPPORTED) if _is_further(name)]
    return further if len(further) > MAX_UNSUPPORTED_ROWS else []


def _is_further(name: str) -> bool:
    needs = PROPERTIES[name].needs
    return bool(needs) and all(
        isinstance(FEATURES[e], FurtherFeature | DynamicFeature) for e in needs
    )


def departures(report: Report) -> dict[str, str]:
    """Why a property that does not fail still fails the run."""
    sentences = {}
    for name, change in report.standing.departures.items() if report.standing else ():
        if change is Change.FIXED:
            sentences[name] = "it is a known failure, and now passes"
        elif change is Change.LOST:
            result = report.properties.get(name)
            why = result.reason if result else f"the profile {report.profile} does not have it"
            sentences[name] = f"it was exercised, and no longer is: {why}"
    return sentences


def remarks(report: Report) -> Iterator[str]:
    if others := ", ".join(report.other_failures):
        yield f"Not selected, but failing: {others}. See them without --only."
    if statuses := Counter(each.status for each in report.replayed):
        counts = ", ".join(f"{number} {status}" for status, number in sorted(statuses.items()))
        yield f"Replayed {count(statuses.total(), 'saved case')}: {counts}."
    yield from (f"{e.file} is broken: {e.why_broken}" for e in report.replayed if e.why_broken)
    if report.out_of_time or report.interrupted:
        cut = f"after {report.cases:,} of {count(report.planned, 'case')}"
        when = cut if report.cases < report.planned else "after the last case had begun"
        shrinking = " A counterexample may not be minimal." if report.failed else ""
        what = "It was interrupted" if report.interrupted else "The time budget ran out"
        yield f"{what} {when}.{shrinking}"
    if report.shard:
        yield "This is one shard. `joincheck merge` gives the verdicts of the whole run."
    yield from _on_the_baseline(report)


def _on_the_baseline(report: Report) -> Iterator[str]:
    if (standing := report.standing) is None:
        return
    kinds = {kind: [n for n, each in standing.changes.items() if each is kind] for kind in Change}
    if standing.updated:
        gained = len(kinds.pop(Change.GAINED))
        parts = [f"{kind}: {', '.join(names)}" for kind, names in kinds.items() if names]
        parts += [f"{Change.GAINED}: {gained}"] if gained else []
        yield f"Updated {standing.file}: {'; '.join(parts) or 'no verdict changed'}."
        if kinds[Change.NEW_FAILURE]:
            yield "Give each new failure its reason there."
    elif report.mishaps or report.interrupted:
        yield f"{standing.file} is never updated by a run that broke down or was interrupted."
    elif standing.departures:
        yield f"If this is intended, record it in {standing.file} with --update-baseline."
    elif gained_names := ", ".join(kinds[Change.GAINED]):
        yield f"Passing, but not yet in {standing.file}: {gained_names}. Update it to keep them so."
