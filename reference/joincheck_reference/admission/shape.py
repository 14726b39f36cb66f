"""The first layer: types, closed lists, known fields and size limits."""

from collections.abc import Iterator
from dataclasses import replace

from jsonschema import ValidationError

from ..model import Graph, Node, core_fields
from ..schemas import GRAPH_SCHEMA
from ..values import Json
from .rules import Layer, Problem

MAX_NODES: int = GRAPH_SCHEMA.document["properties"]["nodes"]["maxItems"]
"""Ancestry takes a bit for each pair of nodes."""

PREVIEW_LIMITS = {
    "nodes": 32,
    "max_parallel": 8,
    "timeout_ms": 30_000,
    "depends_on": 16,
    "reads": 12,
}

CODES = {
    "additionalProperties": "unknown-field",
    "required": "missing-field",
    "type": "wrong-type",
    **dict.fromkeys(("enum", "const"), "not-in-list"),
    **dict.fromkeys(("minimum", "maximum", "minItems", "maxItems"), "out-of-range"),
    **dict.fromkeys(("pattern", "not", "minLength", "maxLength"), "bad-format"),
    "uniqueItems": "repeated-entry",
}


def schema_problems(document: Json) -> list[Problem]:
    """For a graph as a file may have it, with defaults left out."""
    errors = GRAPH_SCHEMA.failures(document)
    return [each for error in errors for each in _problems(document, error)]


def missing_core_fields(document: Json) -> list[Problem]:
    """An executor receives every core field, and must not make up one that is missing."""
    return [
        Problem(Layer.SHAPE, "missing-field", node["id"], name, f"lacks {name}")
        for node in document["nodes"]
        for name in core_fields(Node)
        if name not in node
    ]


def limit_problems(graph: Graph) -> list[Problem]:
    limits = PREVIEW_LIMITS | dict(graph.limits)
    return [
        Problem(
            Layer.SHAPE,
            "out-of-range",
            node,
            name,
            f"has {name} of {size:,}, and the limit is {limits[name]:,}",
        )
        for node, name, size in _sizes(graph)
        if size > limits[name]
    ]


def problems(document: Json) -> list[Problem]:
    """For a graph as an executor receives it."""
    found = (
        schema_problems(document)
        or missing_core_fields(document)
        or limit_problems(Graph.from_complete_json(document))
    )
    return list(dict.fromkeys(found))  # nodes that share an id may share an error


def with_room(graph: Graph) -> Graph:
    """The graph, opted in to whatever larger limits it needs."""
    limits = dict(graph.limits)
    for _, name, size in _sizes(graph):
        if size > limits.get(name, PREVIEW_LIMITS[name]):
            limits[name] = size
    return replace(graph, limits=limits)


def _sizes(graph: Graph) -> Iterator[tuple[str | None, str, int]]:
    yield None, "nodes", len(graph.nodes)
    yield None, "max_parallel", graph.max_parallel or 0
    for node in graph.nodes:
        yield node.id, "timeout_ms", node.timeout_ms or 0
        yield node.id, "depends_on", len(node.depends_on)
        yield node.id, "reads", len(node.reads or ())


def _problems(document: Json, error: ValidationError) -> Iterator[Problem]:
    place, node = list(error.absolute_path), None
    if place[:1] == ["nodes"] and len(place) > 1:
        record = document["nodes"][place[1]]
        if isinstance(record, dict) and isinstance(record.get("id"), str):
            place, node = place[2:], record["id"]
    for key in _keys_concerned(error) or [None]:
        field = ".".join(str(each) for each in (*place, key) if each is not None)
        code = CODES[str(error.validator)]
        yield Problem(Layer.SHAPE, code, node, field, f"is ill-shaped at {field!r} ({code})")


def _keys_concerned(error: ValidationError) -> list[str | None]:
    schema: Json = error.schema
    record: Json = error.instance
    if error.validator == "additionalProperties":
        return [key for key in record if key not in schema["properties"]]
    if error.validator == "required":
        return [key for key in schema["required"] if key not in record]
    return []
