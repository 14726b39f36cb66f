"""What `joincheck diff` says: on a terminal, and as Markdown."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from joincheck.diffing import WORSE, Diff, Difference, ReportDiff
from joincheck.report import Verdict
from joincheck.reports.markdown import table
from joincheck.reports.terminal import TONES, Cell, aligned, print_lines
from joincheck.reports.text import count, markdown_text, printable
from joincheck_reference.values import Json

HEADING = "property", "before", "after", "change", ""


def print_differences(diff: Diff) -> None:
    lines: list[Text] = []
    for each in diff.executors:
        lines += [Text()] * bool(lines) + [Text(printable(_title(each)), "bold")]
        rows: list[list[Cell]] = [
            [*row[:3], Text(row[3], TONES[name in each.worse]), row[4]] for name, row in _rows(each)
        ]
        lines += aligned([[Text(cell, "dim") for cell in HEADING], *rows] if rows else [], "  ")
        lines += (Text(printable(note)) for note in _notes(each))
    print_lines([*lines, *(Text(printable(note)) for note in _unmatched(diff))])


def as_markdown(diff: Diff) -> str:
    blocks = []
    for each in diff.executors:
        blocks.append(f"## {markdown_text(_title(each))}")
        if rows := [list(map(markdown_text, row)) for _, row in _rows(each)]:
            blocks.append(table([cell.title() for cell in HEADING], rows))
        blocks += map(markdown_text, _notes(each))
    return "\n\n".join([*blocks, *map(markdown_text, _unmatched(diff))]) + "\n"


def _title(diff: ReportDiff) -> str:
    return f"From {_executor(diff.old)} to {_executor(diff.new)}"


def _executor(report: Json) -> str:
    return " ".join(filter(None, (report["target"], report.get("executor_version"))))


def _rows(diff: ReportDiff) -> Iterator[tuple[str, list[str]]]:
    """The worst first."""
    for name, each in sorted(diff.differences.items(), key=lambda e: e[1].change not in WORSE):
        detail = (each.detail or "") + (f" ({each.file})" if each.file else "")
        yield name, [name, each.before or "-", each.after or "-", _label(each), detail]


def _label(difference: Difference) -> str:
    still_fails = difference.after is Verdict.FAIL
    return difference.change or ("fails differently" if still_fails else "not exercised")


def _notes(diff: ReportDiff) -> Iterator[str]:
    old, new, compared, differences = diff.old, diff.new, diff.compared, diff.differences
    same = [name for name in compared if name not in differences]
    lists = {
        "Still failing": [n for n in same if new["properties"][n]["verdict"] == Verdict.FAIL],
        "Features gained": diff.features_only_in(new),
        "Features lost": diff.features_only_in(old),
    }
    yield from (f"{label}: {', '.join(names)}." for label, names in lists.items() if names)
    if old["profile"] != new["profile"]:
        yield f"The profile changed from {old['profile']} to {new['profile']}."
    if apart := len(old["properties"] | new["properties"]) - len(compared):
        yield f"Only one report has {apart} of the properties, which are not compared."
    if lost := new.get("mishaps"):
        yield f"The new report lost {count(len(lost), 'run')}: {lost[0]['message']}"
    if differences and (old["seed"], old["cases"]) != (new["seed"], new["cases"]):
        efforts = (
            f"{count(each['cases'], 'case')} with seed {each['seed']}" for each in (old, new)
        )
        yield "They ran other cases ({}, then {}), which may explain a change.".format(*efforts)
    labels = Counter(map(_label, differences.values()))
    changes = ", ".join(f"{number} {label}" for label, number in labels.items())
    yield f"{changes or 'No verdict changed'}; {len(same)} the same."


def _unmatched(diff: Diff) -> Iterator[str]:
    for label, names in (("No longer judged", diff.missing), ("Newly judged", diff.added)):
        if names:
            yield f"{label}: {', '.join(names)}."
