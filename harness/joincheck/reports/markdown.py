"""A report as Markdown, for a job summary or a pull request: what is wrong, then the rest."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from joincheck.report import Report, Verdict
from joincheck.reports import summary
from joincheck.reports.terminal import findings, plain
from joincheck.reports.text import markdown_text


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def markdown(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## joincheck: {markdown_text(summary.executor(report))} {summary.headline(report)}"
    yield summary.totals(report)
    yield from map(markdown_text, summary.remarks(report))
    if wrong := plain(findings(report)):
        yield indent(wrong, "    ")  # no text can end an indented block, as it could a fenced one
    if report.known:
        reasons = ((name, " ".join(reason.split())) for name, reason in report.known.items())
        rows = ([f"`{name}`", markdown_text(reason)] for name, reason in reasons)
        yield table(["Known failure", "Reason"], rows)
    yield "<details><summary>Every property</summary>"
    yield table(["Property", "Verdict", "Exercised by"], _verdicts(report))
    yield "</details>"


def _verdicts(report: Report) -> Iterator[list[str]]:
    for verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS, Verdict.UNSUPPORTED):
        for name in report.with_verdict(verdict):
            is_new = verdict is Verdict.FAIL and name not in report.known
            evidence = markdown_text(summary.evidence(report.properties[name]))
            yield [f"`{name}`", "**FAIL**" if is_new else verdict, evidence]
