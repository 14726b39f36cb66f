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
    letters = {name: chr(ord("A") + index) for index, name in enumerate(PROPERTIES)}
    key = [f"{letter} {name}" for name, letter in letters.items()]
    yield from aligned(((key + [""] * 4)[i : i + 4] for i in range(0, len(key), 4)), "  ")
    yield Text("  X its own property failed, + another one did, ! its own did not\n", "dim")
    heading = ["mutant", " ".join(letters.values()), "cases", "seconds"]
    rows = (
        [
            each.name,
            " ".join(_mark(each, name) for name in letters),
            f"{each.result.cases:5}",
            f"{each.result.seconds:7.2f}",
        ]
        for each in score.entries
    )
    yield from aligned([heading, *rows], "  ")


def _mark(entry: Entry, name: str) -> str:
    if name in entry.result.properties:
        return "X" if name == entry.breaks else "+"
    return "!" if name == entry.breaks else "."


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
