"""Each study's first table as a plot: a panel for each measure, with a dot and its interval."""

import io
import warnings
from collections.abc import Sequence
from itertools import cycle

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from joincheck.experiments.analysis import LATENCY, Summary
from joincheck.experiments.estimates import CONFIDENCE
from joincheck.experiments.output import tables
from joincheck.experiments.study import Study
from joincheck.reports.text import printable

WIDTH_INCHES = 11
LONGEST_LABEL, LONGEST_TITLE = 28, 60

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which stay distinct for colour-blind readers."""
_MARKERS = "osD^vP"
_NO_METADATA = {"svg": ("Creator", "Date", "Format", "Type"), "pdf": ("CreationDate",), "png": ()}
"""So that the same study gives the same file."""


def plot(studies: Sequence[Study], image_format: str) -> bytes:
    image, heights = io.BytesIO(), [_height(study) for study in studies]
    salt = "".join(printable(study.corpus.name) for study in studies)
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's own settings could hand the labels to TeX
        matplotlib.rc("text", parse_math=False)
        matplotlib.rc("svg", fonttype="none", hashsalt=salt)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((WIDTH_INCHES, sum(heights)), dpi=130, layout="constrained")
        parts = figure.subfigures(len(studies), squeeze=False, height_ratios=heights)
        for study, part in zip(studies, parts.flat, strict=True):
            _draw(study, part)
        metadata = dict.fromkeys(_NO_METADATA[image_format])
        figure.savefig(image, format=image_format, metadata=metadata)
    return image.getvalue()


def _height(study: Study) -> float:
    return 1.7 + len(study.corpus.conditions) * (0.2 + 0.14 * len(study.measured))


def _draw(study: Study, figure: SubFigure) -> None:
    corpus, group = study.corpus, study.groups[0]
    heading = f"{_short(corpus.name, LONGEST_TITLE)}: {tables.title(study, group)}"
    figure.suptitle(f"{heading}\n{corpus.kind.caveat}", fontsize=11)
    conditions, executors = list(corpus.conditions), [each.executor for each in study.measured]
    keys = [
        Line2D([], [], color=colour, marker=marker, markersize=5, linewidth=1.2)
        for _, colour, marker in zip(executors, cycle(_COLOURS), cycle(_MARKERS))
    ]
    measures = [*tables.results_shown(group), LATENCY]
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for measure, panel in zip(measures, panels, strict=True):
        for summary in group.summaries:
            number = executors.index(summary.arm.executor)
            y = conditions.index(summary.arm.condition) + (number + 1) / (len(executors) + 1)
            _point(panel, summary, measure, y, keys[number])
        _frame(panel, measure, conditions)
    names = [
        _short(e.executor, LONGEST_LABEL) + " (not run)" * bool(e.error) for e in study.measured
    ]
    note = f"Means over workflows, with {CONFIDENCE:.0%} intervals"
    figure.legend(keys, names, loc="outside lower center", ncols=4, frameon=False, title=note)


def _point(panel: Axes, summary: Summary, measure: str, y: float, key: Line2D) -> None:
    colour, scale = key.get_color(), 1 if measure == LATENCY else 100
    if (estimate := summary.estimates.get(measure)) is None:
        absence = "not measured" if summary.workflows else "unsupported"
        place = panel.get_yaxis_transform()
        panel.text(0.05, y, absence, color=colour, fontsize=8, va="center", transform=place)
        return
    value, low, high = estimate
    if low is not None and high is not None:
        panel.hlines(y, low * scale, high * scale, color=colour, linewidth=1.2)
    panel.plot(value * scale, y, color=colour, marker=key.get_marker(), markersize=5)
    if summary.unsupported and measure != LATENCY:
        size, dot = f"n={summary.workflows}", (value * scale, y)
        panel.annotate(size, dot, (4, 2), textcoords="offset points", color=colour, fontsize=7)


def _frame(panel: Axes, measure: str, conditions: list[str]) -> None:
    rows = range(len(conditions))
    panel.set_xlabel(("virtual " if measure == LATENCY else "") + tables.label(measure))
    panel.set_xlim((0, panel.get_xlim()[1] * 1.05) if measure == LATENCY else (-4, 104))
    panel.set_ylim(len(conditions), 0)
    panel.set_yticks([row + 0.5 for row in rows], [_short(c, LONGEST_LABEL) for c in conditions])
    panel.tick_params(axis="y", length=0)
    panel.grid(axis="x", color="#e3e6e9")
    panel.set_axisbelow(True)
    panel.spines[["top", "right", "left"]].set_visible(False)
    for row in rows[::2]:
        panel.axhspan(row, row + 1, color="#f4f5f7", linewidth=0, zorder=0)


def _short(text: str, longest: int) -> str:
    text = printable(text)
    return text if len(text) <= longest else f"…{text[1 - longest :]}"
