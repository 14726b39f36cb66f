"""A scorecard on a terminal."""

from collections.abc import Iterator

from rich.text import Text

from joincheck.properties import PROPERTIES
from joincheck.reports.terminal import aligned, print_lines
from joincheck.reports.text import printable
from joincheck_mutants import MutantSet, summary
from joincheck_mutants.scorecard import Entry, Scorecard, SetScore

_DIFF_STYLES = {"+": "green", "-": "red"}


def print_card(card: Scorecard) -> None:
    lines: list[Text] = []
    for name, score in card.sets.items():
        lines.append(Text(summary.title(name), "bold"))
        lines += _kills_by_property(score) if name is MutantSet.MUTMUT else _matrix(score)
        lines.append(Text())
        for survivor in score.survivors:
            lines += _survivor(survivor)
        lines += (Text(f"STALE {printable(each)}\n", "bold red") for each in score.stale)
    lines += (Text(f"{name}: {summary.totals(score)}") for name, score in card.sets.items())
    print_lines(lines)


def _matrix(score: SetScore) -> Iterator[Text]:
    """Nearly every cell of a grid would be empty, so a row names the few that are not."""
    rows: list[list[str | Text]] = [["property, mutant", "cases", "seconds", "also failed"]]
    for name in PROPERTIES:
        if own := [each for each in score.entries if each.breaks == name]:
            rows += [[Text(name, "bold"), "", "", ""], *map(_row, own)]
    return aligned(rows, "  ")


def _row(entry: Entry) -> list[str | Text]:
    result = entry.result
    others = Text(", ".join(name for name in result.properties if name != entry.breaks))
    if entry.breaks not in result.properties:
        others.append(" (not its own)" if others else "(not its own)", "yellow")
    return [f"  {entry.name}", f"{result.cases:5}", f"{result.seconds:7.2f}", others]


def _kills_by_property(score: SetScore) -> Iterator[Text]:
    """Hundreds of rows would bury the survivors. `--json` has each mutant's own."""
    rows = [["property", "kills", "median cases", "median seconds"]]
    for name, kills, cases, seconds in summary.killers(score):
        rows.append([name, f"{kills:5}", f"{cases:12.0f}", f"{seconds:14.2f}"])
    return aligned(rows, "  ")


def _survivor(entry: Entry) -> Iterator[Text]:
    label = ("EQUIVALENT ", "dim") if entry.equivalent else ("SURVIVED ", "bold yellow")
    yield Text.assemble(label, printable(entry.name))
    if note := entry.equivalent or entry.result.detail:
        yield Text(f"  {printable(note)}")
    for line in entry.diff.splitlines():
        yield Text(f"    {printable(line)}", _DIFF_STYLES.get(line[:1], ""))
    yield Text()
