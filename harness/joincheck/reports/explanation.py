"""What `joincheck explain` prints."""

from collections.abc import Iterable
from textwrap import wrap

from rich.text import Text

from joincheck.properties.base import Property
from joincheck.reports.terminal import aligned, labelled, print_lines

WIDTH = 76


def print_rules(subjects: Iterable[Property]) -> None:
    print_lines(aligned([Text(each.id, "bold"), each.rule] for each in subjects))


def print_explanation(subject: Property) -> None:
    parts = {
        "rule": f"{subject.rule[0].upper()}{subject.rule[1:]}.",
        "reason": subject.reason,
        "fix": subject.fix,
        "needs": " or ".join(f"`{each}`" for each in sorted(subject.needs)),
        "profile": subject.profile or "",
    }
    lines = [Text(subject.id, "bold")]
    for label, text in parts.items():
        rows = wrap(text, WIDTH, break_on_hyphens=False)
        lines += (labelled(("" if index else label, row)) for index, row in enumerate(rows))
    print_lines(lines)
