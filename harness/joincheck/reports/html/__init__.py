"""Reports as self-contained web pages: no script, and nothing to load.

A page extends `base.html`. `figures.html` has the macros that draw a case and its runs.
"""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from joincheck.properties import PROPERTIES
from joincheck.reports import summary, words
from joincheck.reports.comparison import LEGEND, WORDS
from joincheck.reports.html.differences import differences
from joincheck.reports.html.drawing import draw_graph
from joincheck.reports.html.events import told
from joincheck.reports.html.lanes import draw_runs
from joincheck.reports.text import count, printable


def render(template: str, package: str = __name__, /, **context: object) -> str:
    """`package` names another whose `templates` folder is searched too."""
    return _environment(package).get_template(template).render(context)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__name__)]),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"prose": _prose, "counted": count, "told": told}
    environment.globals |= {
        "PROPERTIES": PROPERTIES,
        "WORDS": WORDS,
        "LEGEND": LEGEND,
        "words": words,
        "summary": summary,
        "draw_graph": draw_graph,
        "draw_runs": draw_runs,
        "differences": differences,
    }
    return environment


def _visible(value: object) -> str:
    """Applied to all that a template prints, before it is escaped."""
    return value if isinstance(value, Markup) else printable(str(value))


def _prose(text: str) -> Markup:
    """Our own sentences, in which backticks mark code."""
    parts = enumerate(printable(text).split("`"))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)
