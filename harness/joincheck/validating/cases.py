"""Lints a case: it loads, and what it expects is what the contract gives."""

from collections.abc import Iterator

from joincheck.casefile import CASE_SCHEMA, parse_case
from joincheck.errors import InputError, suggestion
from joincheck.expecting import disagreements
from joincheck.properties import PROPERTIES
from joincheck.validating.findings import Finding
from joincheck.validating.places import place_named
from joincheck.validating.shape import flaws_in
from joincheck_reference.admission import Layer
from joincheck_reference.schemas import GRAPH_SCHEMA
from joincheck_reference.values import Json

LAYER = "case"


def case_findings(data: Json) -> Iterator[Finding]:
    """Its graph is not held to the later layers: a case may be about an invalid one."""
    if flawed := list(_shape_findings(data)):
        yield from flawed
        return
    try:
        saved = parse_case(data, LAYER)
    except InputError as error:
        for message in f"\n{error}".split(f"\n{LAYER}: ")[1:]:
            yield Finding(LAYER, "bad-case", message, place_named(data, message))
        return
    if (name := saved.property) is not None and name not in PROPERTIES:
        message = f"property: {name!r} is unknown.{suggestion(name, PROPERTIES)}"
        yield Finding(LAYER, "bad-case", message, ("property",))
    for message in disagreements(saved):
        place = place_named(data, message) or ("expect",)
        yield Finding(LAYER, "wrong-expectation", message, place)


def _shape_findings(data: Json) -> Iterator[Finding]:
    for flaw in flaws_in(data, CASE_SCHEMA):
        yield Finding(Layer.SHAPE, flaw.code, flaw.message, flaw.place)
    if isinstance(graph := data["graph"], dict):
        for each in (flaw.finding(graph) for flaw in flaws_in(graph, GRAPH_SCHEMA)):
            place = ("graph", *each.place)
            yield Finding(each.layer, each.code, f"graph: {each.message}", place, each.nodes)
