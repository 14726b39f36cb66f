"""Studies as one self-contained web page."""

import re
from collections.abc import Sequence

from markupsafe import Markup

from joincheck.experiments.output import tables
from joincheck.experiments.output.exhibits import exhibits
from joincheck.experiments.output.plot import plot
from joincheck.experiments.output.remarks import remarks
from joincheck.experiments.study import Study
from joincheck.reports.html import render

MAX_EXHIBITS = 100


def page(studies: Sequence[Study]) -> str:
    return render(
        "experiment.html",
        __package__,
        studies=studies,
        tables=tables,
        remarks=remarks,
        exhibits=exhibits,
        inline_plot=_inline_plot,
        MAX_EXHIBITS=MAX_EXHIBITS,
    )


def _inline_plot(study: Study) -> Markup:
    """matplotlib has escaped its labels. Its names for groups would repeat with a second plot."""
    image = plot([study], "svg").decode()
    return Markup(re.sub(r'<g id="[^"]*"', "<g", image[image.index("<svg") :]))
