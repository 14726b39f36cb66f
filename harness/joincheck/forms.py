"""Tries a case in each of the ways in which an executor offers its features."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from random import Random

from joincheck.case import Case

Forms = tuple[tuple[str, tuple[str, ...]], ...]
"""For a feature, or for `WHOLE_GRAPH`, the names of its forms. The first is the usual one."""

WHOLE_GRAPH = "graph"


def in_each_form(case: Case, used: Collection[str], forms: Forms) -> Iterator[Case]:
    """As few cases as show each form of the features that it uses."""
    own = [(key, names) for key, names in forms if key in used]
    for number in range(max((len(names) for _, names in own), default=1)):
        yield _with(case, {key: names[number] for key, names in own if 0 < number < len(names)})


def in_any_form(case: Case, used: Collection[str], forms: Forms, random: Random) -> Case:
    own = ((key, names) for key, names in forms if key in used or key == WHOLE_GRAPH)
    return _with(case, {key: random.choice(names) for key, names in own})


def resolved(case: Case, forms: Forms) -> dict[str, str]:
    """A case may name the forms of another executor."""
    asked = case.graph.forms
    return {key: asked[key] if asked.get(key) in names else names[0] for key, names in forms}


def _with(case: Case, chosen: dict[str, str]) -> Case:
    return replace(case, graph=replace(case.graph, forms=chosen)) if chosen else case
