"""A scorecard as a web page."""

from joincheck.reports.html import render
from joincheck_mutants import summary
from joincheck_mutants.scorecard import Scorecard


def scorecard_page(card: Scorecard, min_score: float | None = None) -> str:
    context = {"card": card, "min_score": min_score, "mutants": summary}
    return render("scorecard.html", "joincheck_mutants", **context)
