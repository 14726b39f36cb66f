"""Web pages of results. They need runs of the reference, which `reports` may not make."""

from joincheck.comparing import Comparison
from joincheck.contrast import reference_runs
from joincheck.report import Report
from joincheck.reports.html import render


def report_page(report: Report) -> str:
    return render("report.html", report=report, references=reference_runs(report))


def comparison_page(comparison: Comparison) -> str:
    references = {c.name: reference_runs(c.report) for c in comparison.columns if c.report}
    return render("comparison.html", comparison=comparison, references=references)
