"""The report on a terminal: coloured if someone is watching, plain if it is piped."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.text import Text

from joincheck import checking
from joincheck.evidence import Counterexample
from joincheck.features import FEATURES
from joincheck.features.base import FurtherFeature
from joincheck.properties import PROPERTIES
from joincheck.report import PropertyResult, Report, Verdict
from joincheck.reports import words
from joincheck.reports.text import printable

STYLES = {
    Verdict.PASS: "green",
    Verdict.FAIL: "bold red",
    Verdict.UNSUPPORTED: "dim",
    Verdict.INCONCLUSIVE: "yellow",
}

MAX_UNSUPPORTED_ROWS = 3
"""Of further features. Most executors have few, and the rest would fill the screen."""

Cell = str | Text


@contextmanager
def progress_bar() -> Iterator[checking.Progress]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    # No refreshing thread: it would look like one of the executor's.
    bar = Progress(
        *columns,
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task = bar.add_task("starting")

    def advance(doing: str, done: int, total: int) -> None:
        redraw = total < 50 or done % 5 == 0
        bar.update(task, description=doing, completed=done, total=total, refresh=redraw)

    with bar:
        yield advance


def print_report(report: Report) -> None:
    lines = [*_table(report), *_counterexamples(report)]
    if others := ", ".join(report.other_failures):
        lines.append(
            Text(f"Not selected, but failing: {others}. See them without --only.", "yellow")
        )
    print_lines([*lines, _summary(report)])


def print_replay(report: Report) -> None:
    verdict = {
        0: ("passes", "bold green"),
        1: ("fails", "bold red"),
        2: ("broke down on", "bold yellow"),
        3: ("could not be judged on", "bold yellow"),
    }[report.exit_status]
    effort = f" this case ({count(report.runs, 'run')})"
    summary = Text.assemble(f"{printable(report.target)} ", verdict, effort)
    print_lines([*_counterexamples(report), summary])


def print_lines(lines: Iterable[Text]) -> None:
    console = Console(soft_wrap=True, highlight=False)
    for line in lines:
        console.print(line)


def aligned(rows: Iterable[Sequence[Cell]], indent: str = "") -> Iterator[Text]:
    """Columns that are never wrapped or cut, so that a command or a state can be copied."""
    table = [[c if isinstance(c, Text) else Text(printable(c)) for c in row] for row in rows]
    widths = [max(cell_len(cell.plain) for cell in column) for column in zip(*table, strict=True)]
    for row in table:
        for cell, width in zip(row, widths, strict=True):
            cell.pad_right(width - cell_len(cell.plain))
        line = Text(indent) + Text("   ").join(row)
        line.rstrip()
        yield line


def _table(report: Report) -> Iterator[Text]:
    heading = [Text(title, "bold") for title in ("property", "verdict", "exercised by")]
    further = [name for name in report.with_verdict(Verdict.UNSUPPORTED) if _is_further(name)]
    folded = further if len(further) > MAX_UNSUPPORTED_ROWS else []
    rows = (
        [name, Text(result.verdict, STYLES[result.verdict]), _evidence(result)]
        for name, result in report.properties.items()
        if name not in folded
    )
    yield from aligned([heading, *rows])
    if folded:
        listing = f"Also unsupported, for want of a further feature: {', '.join(folded)}."
        yield Text("\n" + fill(listing, words.LONGEST_LINE, break_on_hyphens=False), "dim")
    yield Text()


def _is_further(name: str) -> bool:
    needs = PROPERTIES[name].needs
    return bool(needs) and all(isinstance(FEATURES[each], FurtherFeature) for each in needs)


def _evidence(result: PropertyResult) -> Cell:
    if result.reason:
        return Text(result.reason, "dim")
    sampled = result.cases - result.exhausted
    return (
        f"{count(result.cases, 'case')} ({result.exhausted:,} in all orders, {sampled:,} sampled)"
    )


def _counterexamples(report: Report) -> Iterator[Text]:
    for name, result in report.properties.items():
        if result.counterexample:
            yield from _counterexample(name, result.counterexample, report.invocation)
    for mishap in {each.message: each for each in reversed(report.mishaps)}.values():
        first, *rest = map(printable, mishap.message.split("\n"))
        yield Text.assemble(("LOST a run", "bold yellow"), f"   {first}")
        yield from (Text(f"  {line}") for line in rest)
        yield from map(_labelled, words.replay_line(mishap.file, report.invocation))
        yield Text()


def _counterexample(
    name: str, counterexample: Counterexample, invocation: Sequence[str]
) -> Iterator[Text]:
    yield Text.assemble((f"FAIL {name}", "bold red"), "   ", printable(counterexample.message))
    yield from map(_labelled, words.case_lines(counterexample.saved.case))
    yield from aligned(map(words.run_columns, counterexample.runs), indent="  ")
    if not counterexample.deterministic:
        yield _labelled(("note", words.NONDETERMINISM))
    yield from map(_labelled, words.replay_line(counterexample.file, invocation))
    yield Text()


def _labelled(line: tuple[str, str]) -> Text:
    label, text = line
    return Text.assemble((f"  {label:<10}", "dim"), printable(text))


def _summary(report: Report) -> Text:
    headline = {
        0: ("conforms", "bold green"),
        1: ("does not conform", "bold red"),
        2: ("broke down", "bold yellow"),
        3: ("could not be judged", "bold yellow"),
    }[report.exit_status]
    counts = ((len(report.with_verdict(verdict)), verdict) for verdict in Verdict)
    verdicts = ", ".join(f"{number} {verdict}" for number, verdict in counts if number)
    effort = f"{count(report.cases, 'case')}, {count(report.runs, 'run')}, seed {report.seed}"
    if report.transport == "real time":
        effort += ", in real time"
    if not report.complete:
        effort += "; stopped early"
    if report.unjudged_runs:
        effort += f"; {count(report.unjudged_runs, 'run')} could not be judged"
    name = " ".join(filter(None, (report.target, report.executor_version)))
    return Text.assemble(f"{printable(name)} ", headline, f": {verdicts} ({effort})")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
