"""The report on a terminal: coloured if someone is watching, plain if it is piped."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from textwrap import fill

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.text import Text

from joincheck import effort
from joincheck.report import Report, Verdict
from joincheck.reports import summary, words
from joincheck.reports.text import cut, printable

MOST_NODES_LISTED = 32
"""A larger graph is the user's own, and would bury the failure. The case file has it all."""

STYLES = {
    Verdict.PASS: "green",
    Verdict.FAIL: "bold red",
    Verdict.UNSUPPORTED: "dim",
    Verdict.INCONCLUSIVE: "yellow",
}

TONES = {0: "bold green", 1: "bold red", 2: "bold yellow", 3: "bold yellow", 130: "bold yellow"}
"""By exit status."""

Cell = str | Text


@contextmanager
def progress_bar() -> Iterator[effort.Progress]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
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
        bar.update(task, description=printable(doing), completed=done, total=total, refresh=redraw)

    with bar:
        yield advance


def print_report(report: Report) -> None:
    print_lines([*_table(report), *findings(report), *closing_lines(report)])


def closing_lines(report: Report) -> Iterator[Text]:
    yield from (Text(printable(each), "yellow") for each in summary.remarks(report))
    headline = summary.headline(report), TONES[report.exit_status]
    name = printable(summary.executor(report))
    yield Text.assemble(f"{name} ", headline, f": {summary.totals(report)}")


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
    folded = summary.folded(report)
    rows = (_row(report, name) for name in report.properties if name not in folded)
    yield from aligned([heading, *rows])
    if folded:
        listing = f"Also unsupported, for want of a further feature: {', '.join(folded)}."
        yield Text("\n" + fill(listing, words.LONGEST_LINE, break_on_hyphens=False), "dim")
    yield Text()


def _row(report: Report, name: str) -> list[Cell]:
    result = report.properties[name]
    if name in report.known:
        return [name, Text("known fail", "yellow"), " ".join(report.known[name].split())]
    evidence = Text(summary.evidence(result), "dim" if result.reason else "")
    return [name, Text(result.verdict, STYLES[result.verdict]), evidence]


def findings(report: Report) -> Iterator[Text]:
    """All that is wrong, but for what the baseline excuses."""
    for name in report.failed:
        if name not in report.known:
            yield from (*failure_lines(report, name), Text())
    for name, sentence in summary.departures(report).items():
        yield from (Text.assemble((f"CHANGED {name}", "bold red"), f"   {sentence}"), Text())
    yield from mishap_lines(report)


def mishap_lines(report: Report) -> Iterator[Text]:
    for mishap in {each.message: each for each in reversed(report.mishaps)}.values():
        first, *rest = map(printable, mishap.message.split("\n"))
        yield Text.assemble(("LOST a run", "bold yellow"), f"   {first}")
        yield from (Text(f"  {line}") for line in rest)
        yield from map(labelled, words.replay_line(mishap.file, report.invocation))
        yield Text()


def failure_lines(report: Report, name: str) -> Iterator[Text]:
    found = report.properties[name].counterexample
    assert found is not None
    yield Text.assemble((f"FAIL {name}", "bold red"), "   ", printable(found.message))
    case, runs = found.saved.case, map(words.run_columns, found.runs)
    if len(case.graph.nodes) <= MOST_NODES_LISTED:
        yield from map(labelled, words.case_lines(case))
        yield from aligned(runs, indent="  ")
    else:
        brief = partial(cut, length=words.LONGEST_LINE)
        yield labelled(("graph", f"{len(case.graph.nodes):,} nodes"))
        yield from (labelled((label, brief(text))) for label, text in words.setting_lines(case))
        yield from aligned((list(map(brief, each)) for each in runs), indent="  ")
    if not found.deterministic:
        yield labelled(("note", words.NONDETERMINISM))
    yield from map(labelled, words.replay_line(found.file, report.invocation))


def plain(lines: Iterable[Text]) -> str:
    return "\n".join(line.plain for line in lines).rstrip()


def labelled(line: tuple[str, str]) -> Text:
    label, text = line
    return Text.assemble((f"  {label:<10}", "dim"), printable(text))
