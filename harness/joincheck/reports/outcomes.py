"""A report as tests, one for each property. JUnit XML and pytest both show these."""

from enum import Enum, auto
from typing import NamedTuple

from joincheck.report import Report, Verdict
from joincheck.reports import summary
from joincheck.reports.terminal import failure_lines, mishap_lines, plain
from joincheck.reports.text import printable


class Kind(Enum):
    PASSED = auto()
    FAILED = auto()
    BROKEN = auto()
    SKIPPED = auto()
    KNOWN = auto()


class Outcome(NamedTuple):
    kind: Kind
    message: str
    text: str = ""


def outcomes(report: Report) -> dict[str, Outcome]:
    """Some outcome is a failure exactly if the exit status is not 0."""
    tests = {name: _outcome(report, name) for name in report.properties}
    for name, sentence in summary.departures(report).items():
        tests[name] = Outcome(Kind.FAILED, sentence, f"CHANGED {name}   {sentence}")
    return tests


def _outcome(report: Report, name: str) -> Outcome:
    result = report.properties[name]
    if result.counterexample and name not in report.known:
        message = printable(result.counterexample.message)
        return Outcome(Kind.FAILED, message, plain(failure_lines(report, name)))
    # Any test may be selected alone, so each has to tell that the run as a whole is unsound.
    if report.mishaps and result.verdict is not Verdict.UNSUPPORTED:
        return Outcome(Kind.BROKEN, "a run was lost", plain(mishap_lines(report)))
    if name in report.known:
        return Outcome(
            Kind.KNOWN, printable(report.known[name]), plain(failure_lines(report, name))
        )
    if report.interrupted and result.verdict is not Verdict.UNSUPPORTED:
        return Outcome(Kind.BROKEN, "the run was interrupted", "\n".join(summary.remarks(report)))
    if result.verdict is Verdict.PASS:
        return Outcome(Kind.PASSED, summary.evidence(result))
    why = f"{result.verdict}: {result.reason}"
    if not report.failed and not report.with_verdict(Verdict.PASS):
        lines = [f"Nothing could be judged. {name} is {why}", *summary.remarks(report)]
        return Outcome(Kind.BROKEN, "nothing could be judged", "\n".join(map(printable, lines)))
    return Outcome(Kind.SKIPPED, why)
