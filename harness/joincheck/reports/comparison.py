"""A comparison as a table: on a terminal, and as Markdown."""

from collections.abc import Iterator

from rich.text import Text

from joincheck.comparing import Column, Comparison, Note
from joincheck.evidence import Counterexample
from joincheck.properties import PROPERTIES
from joincheck.report import Verdict
from joincheck.reports.terminal import STYLES, Cell, aligned, print_lines
from joincheck.reports.text import markdown_text, printable

WORDS = {
    Verdict.PASS: "pass",
    Verdict.FAIL: "FAIL",
    Verdict.UNSUPPORTED: "-",
    Verdict.INCONCLUSIVE: "?",
}
LEGEND = "A dash is unsupported, a question mark inconclusive, and a blank does not apply."


def _rows(comparison: Comparison) -> Iterator[tuple[str, list[Verdict | None]]]:
    results = [each.report.properties if each.report else {} for each in comparison.columns]
    for name in PROPERTIES:
        if any(name in each for each in results):
            yield name, [each[name].verdict if name in each else None for each in results]


def _version(column: Column) -> str:
    return (column.report.executor_version or "") if column.report else "not run"


def _failures(column: Column) -> Iterator[tuple[str, Counterexample, Note | None]]:
    notes = column.notes
    for name, result in column.report.properties.items() if column.report else ():
        if result.counterexample:
            yield name, result.counterexample, notes.get(name)


def _troubles(column: Column) -> list[str]:
    if column.report is None:
        return [column.error or ""]
    return [each.message for each in column.report.mishaps]


def print_comparison(comparison: Comparison) -> None:
    columns = comparison.columns
    rows: list[list[Cell]] = [["", *(c.name for c in columns)], ["", *map(_version, columns)]]
    for name, verdicts in _rows(comparison):
        rows.append([name, *(Text(WORDS[v], STYLES[v]) if v else "" for v in verdicts)])
    lines = [*aligned(rows), Text(), Text(LEGEND, "dim")]
    for column in columns:
        details = [line for each in _troubles(column) for line in each.split("\n")]
        for name, found, note in _failures(column):
            details.append(f"{name}: {found.message}")
            details += [f"  {_promise(note)} {note.docs}"] if note else []
            details += [f"  saved as {found.file}"] if found.file else []
        if details:
            lines += [Text(), Text(printable(column.name), "bold")]
            lines += (Text(f"  {printable(each)}") for each in details)
    print_lines(lines)


def markdown(comparison: Comparison) -> str:
    columns = comparison.columns
    table = [
        ["Property", *(markdown_text(each.name) for each in columns)],
        ["---"] * (len(columns) + 1),
        ["version", *(markdown_text(_version(each)) for each in columns)],
    ]
    for name, verdicts in _rows(comparison):
        cells = ("**FAIL**" if v is Verdict.FAIL else WORDS[v] if v else "" for v in verdicts)
        table.append([f"`{name}`", *cells])
    lines = [*(f"| {' | '.join(row)} |" for row in table), "", LEGEND]
    for column in columns:
        details = [f"- {markdown_text(each)}" for each in _troubles(column)]
        for name, found, note in _failures(column):
            if note:  # our own text, which is Markdown already
                source = f"<{note.source}>" if "://" in note.source else f"`{note.source}`"
                details.append(
                    f"- `{name}`: {note.observed} *{_promise(note)}* {note.docs} ({source})"
                )
            else:
                details.append(f"- `{name}`: {markdown_text(found.message)}")
        if details:
            surface = [f"State of a stopped run: {column.surface}", ""] if column.surface else []
            lines += ["", f"### {markdown_text(column.name)}", "", *surface, *details]
    return "\n".join(lines) + "\n"


def _promise(note: Note) -> str:
    return f"Its docs {'promise' if note.promised_otherwise else 'do not promise'} otherwise."
