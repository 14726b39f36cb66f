"""The options and summary of `joincheck.testing`. Every suite loads this: it imports nothing."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

SECTION = "joincheck"


def pytest_addoption(parser: "pytest.Parser") -> None:
    add = parser.getgroup("joincheck").addoption
    add("--joincheck-preset", metavar="NAME", help="quick, default or thorough.")
    add("--joincheck-cases", metavar="N", type=int, help="Cases to generate.")
    add("--joincheck-seed", metavar="S", type=int, help="The same seed gives the same report.")
    add("--joincheck-time-budget", metavar="SECONDS", type=float, help="For each executor.")
    add("--joincheck-jobs", metavar="N", type=int, help="Processes to share each run.")
    add("--joincheck-update-baseline", action="store_true", help="Record the verdicts.")


def pytest_configure(config: "pytest.Config") -> None:
    config.addinivalue_line(
        "markers", "joincheck: a property of an executor under conformance test"
    )


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    """A pass does not show that the time ran out, or that a baseline was rewritten."""
    summaries = {
        text
        for reports in terminalreporter.stats.values()
        for report in reports
        for title, text in getattr(report, "sections", ())
        if title == f"Captured {SECTION} call"
    }
    if summaries:
        terminalreporter.section(SECTION)
        terminalreporter.write_line("\n".join(sorted(summaries)))
