"""What `joincheck replay` says: the failures, and then a line for each case."""

from pathlib import Path

from rich.text import Text

from joincheck.report import Replay, Report, Status
from joincheck.reports.terminal import TONES, aligned, findings, print_lines

_STYLES = {
    Status.FIXED: TONES[0],
    Status.PASSES: TONES[0],
    Status.STILL_FAILING: TONES[1],
    Status.FAILS: TONES[1],
    Status.BROKEN: TONES[2],
}


def print_replay(report: Report) -> None:
    rows = (
        (Text(each.status, _STYLES[each.status]), str(each.file), _detail(each))
        for each in report.replayed
    )
    print_lines([*findings(report), *aligned(rows)])


def print_broken(file: Path) -> None:
    """The error that follows says why."""
    print_lines(aligned([(Text(Status.BROKEN, _STYLES[Status.BROKEN]), str(file))]))


def _detail(replay: Replay) -> str:
    others = ", ".join(replay.failed)
    if replay.why_broken or not replay.property:
        return replay.why_broken or others
    if replay.status is Status.FIXED:
        return f"{replay.property} no longer fails" + (f", but this does: {others}" * bool(others))
    return f"now as {others}" if others else replay.property
