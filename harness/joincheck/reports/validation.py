"""Findings on a terminal, in the `file:line:column:` form that editors follow."""

import sys
from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from joincheck.reports.terminal import print_lines
from joincheck.reports.text import count, printable
from joincheck.validating.batch import Batch
from joincheck.validating.findings import Finding, Severity, Validation

MAX_SHOWN = 50
"""Of one code in one file."""

_STYLES = {Severity.ERROR: "bold red", Severity.NOTE: "yellow"}


def print_batch(batch: Batch) -> None:
    for message in batch.unreadable.values():
        print(printable(message), file=sys.stderr)
    for validation in batch.validations:
        print_lines(_lines(validation))
    print_lines([_summary(batch)])


def _lines(validation: Validation) -> Iterator[Text]:
    seen: Counter[str] = Counter()
    for finding in sorted(validation.findings, key=lambda each: (each.line, each.column)):
        seen[finding.code] += 1
        if seen[finding.code] <= MAX_SHOWN:
            yield from _finding(finding)
    for code, total in seen.items():
        if total > MAX_SHOWN:
            rest = f"{total - MAX_SHOWN:,} more of {code}. --json lists them all."
            yield Text(printable(f"{validation.file}: {rest}"))


def _finding(finding: Finding) -> Iterator[Text]:
    yield Text.assemble(
        (printable(f"{finding.file}:{finding.line}:{finding.column}: "), "bold"),
        (f"{finding.severity}: ", _STYLES[finding.severity]),
        (f"[{finding.layer} {finding.code}] ", "dim"),
        printable(finding.message),
    )
    for fix in finding.fixes:
        yield Text.assemble((f"  {fix.kind + ':':<12}", "green"), printable(fix.text))


def _summary(batch: Batch) -> Text:
    headline = {
        0: ("valid", "bold green"),
        1: ("invalid", "bold red"),
        2: ("not all checked", "bold yellow"),
    }[batch.exit_status]
    errors = sum(len(each.errors) for each in batch.validations)
    notes = sum(len(each.notes) for each in batch.validations)
    tally = f": {count(errors, 'error')} and {count(notes, 'note')}"
    tally += f" in {count(len(batch.validations), 'file')}"
    if batch.unreadable:
        tally += f"; {len(batch.unreadable):,} could not be read"
    return Text.assemble(headline, tally)
