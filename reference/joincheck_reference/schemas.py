"""Checks against the published JSON Schemas, and of the schemas that a graph holds."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from importlib.resources import files
from reprlib import repr as abbreviated

import fastjsonschema
from jsonschema import Draft7Validator, ValidationError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT7

from .values import Json


class Schema:
    """fastjsonschema accepts quickly; jsonschema explains what it refused."""

    def __init__(self, document: Json) -> None:
        self.document = document

    @cached_property
    def _compiled(self) -> Callable[[Json], object]:
        compiled: Callable[[Json], object] = fastjsonschema.compile(self.document)
        return compiled

    def accepts(self, data: Json) -> bool:
        try:
            self._compiled(data)
        except fastjsonschema.JsonSchemaValueException:
            return False
        return True

    def failures(self, data: Json) -> Iterable[ValidationError]:
        return () if self.accepts(data) else Draft7Validator(self.document).iter_errors(data)

    def errors(self, data: Json) -> list[str]:
        return [describe(error, "") for error in self.failures(data)]


GRAPH_SCHEMA = Schema(json.loads((files(__package__) / "graph.schema.json").read_bytes()))


def embedded_schemas(document: Json) -> Iterator[tuple[str, Json]]:
    """Each schema in a well-shaped graph, with its place."""
    owners = [("", document)]
    owners += [(f"groups[{i}].", group) for i, group in enumerate(document.get("groups", ()))]
    for prefix, owner in owners:
        for index, schema in enumerate(owner.get("postconditions", ())):
            yield f"{prefix}postconditions[{index}]", schema
    for path, schemas in document.get("reducer_schemas", {}).items():
        yield from ((f"reducer_schemas.{path}.{side}", each) for side, each in schemas.items())


def embedded_schema_errors(document: Json) -> Iterator[str]:
    """Each must be a draft-07 schema that refers to nothing outside itself."""
    metaschema = Draft7Validator(
        Draft7Validator.META_SCHEMA, format_checker=Draft7Validator.FORMAT_CHECKER
    )
    for place, schema in embedded_schemas(document):
        errors = [describe(error, place) for error in metaschema.iter_errors(schema)]
        yield from errors or (f"{place}: {error}" for error in _reference_errors(schema))


def _reference_errors(schema: Json) -> Iterator[str]:
    root = DRAFT7.create_resource(schema)
    pending = [(root, Registry().resolver_with_root(root))]
    for resource, resolver in pending:
        pending += [(each, resolver.in_subresource(each)) for each in resource.subresources()]
        if isinstance(resource.contents, dict) and "$ref" in resource.contents:
            try:
                resolver.lookup(resource.contents["$ref"])
            except Unresolvable:
                yield f"$ref {resource.contents['$ref']!r} is not a place in this schema"
                return
    try:
        Draft7Validator(schema, registry=Registry()).is_valid({})
    except RecursionError:
        yield "its $ref leads back to itself without end"


def describe(error: ValidationError, root: str) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in error.absolute_path)
    place = (root + "".join(steps)).lstrip(".") or "top level"
    value = abbreviated(error.instance)
    if error.validator in ("not", "pattern") and not root:
        schema: Json = error.schema
        return f"{place}: {value} is not {schema['description']}"
    if error.validator == "maxItems":
        return f"{place}: more than {error.validator_value} entries"
    return f"{place}: {error.message.replace(repr(error.instance), value)}"
