"""The first layer of admission: the published schema, tightened by the graph's limits."""

import json
from importlib import resources

import jsonschema

SCHEMA = resources.files("joincheck_reference").joinpath("graph.schema.json").read_text("utf-8")
PREVIEW = {"nodes": 32, "max_parallel": 8, "timeout_ms": 30_000, "depends_on": 16, "reads": 12}
CORE = ["depends_on", "reads", "writes", "required", "on_failure", "wait", "timeout_ms", "retries"]
CODES = {
    **dict.fromkeys(["enum", "const"], "not-in-list"),
    **dict.fromkeys(["pattern", "not", "minLength", "maxLength"], "bad-format"),
    **dict.fromkeys(["minimum", "maximum", "minItems", "maxItems"], "out-of-range"),
    "additionalProperties": "unknown-field",
    "required": "missing-field",
    "type": "wrong-type",
    "uniqueItems": "repeated-entry",
}


def tightened(graph):
    schema = json.loads(SCHEMA)
    top, node = schema["properties"], schema["definitions"]["node"]
    asked = graph.get("limits", {})
    limits = PREVIEW | (asked if jsonschema.Draft7Validator(top["limits"]).is_valid(asked) else {})
    node["required"] += CORE
    top["nodes"]["maxItems"] = limits["nodes"]
    top["max_parallel"]["maximum"] = limits["max_parallel"]
    node["properties"]["timeout_ms"]["maximum"] = limits["timeout_ms"]
    for field in ("depends_on", "reads"):
        node["properties"][field]["maxItems"] = limits[field]
    return schema


def shape(graph):
    errors = list(jsonschema.Draft7Validator(tightened(graph)).iter_errors(graph))
    mistyped = [error.path for error in errors if error.validator == "type"]
    for error in errors:
        if error.validator == "type" or error.path not in mistyped:
            path = list(error.path)
            node = graph["nodes"][path[1]] if len(path) > 1 and path[0] == "nodes" else None
            name = node.get("id") if isinstance(node, dict) else None
            yield CODES[error.validator], name if isinstance(name, str) else None
