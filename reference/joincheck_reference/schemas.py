"""Checks against the published JSON Schemas, and of the schemas that a graph holds."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from importlib.resources import files
from itertools import islice
from math import inf
from reprlib import repr as abbreviated
from typing import NoReturn

import fastjsonschema
from jsonschema import Draft7Validator, FormatChecker, ValidationError, validators
from referencing import Registry

from .references import BadReference, check_references
from .values import Json

MAX_ERRORS = 10
MAX_MESSAGE = 300
MAX_ENTRIES_EXPLAINED = 5_000
"""Of a list that has too many."""

_NOTHING_ELSE: Registry[Json] = Registry()
"""Without a registry, jsonschema fetches what a `$ref` names."""


def _never_fetch(uri: str) -> NoReturn:
    raise BadReference(f"$ref {uri!r} is not a place in this schema")


_NO_FETCHING = dict.fromkeys(("", "data", "file", "ftp", "http", "https"), _never_fetch)
"""fastjsonschema hands any other scheme to urllib, which knows only these."""


def validator_of(schema: Json) -> Draft7Validator:
    """For a user's schema. It reaches neither the network nor the disk."""
    return Draft7Validator(schema, registry=_NOTHING_ELSE)


def _unique_items(_: Json, wanted: bool, value: Json, schema: Json) -> Iterator[ValidationError]:
    """jsonschema's own compares each pair of entries that it cannot sort."""
    if wanted and isinstance(value, list) and len(set(map(repr, value))) < len(value):
        yield ValidationError(f"{value!r} has non-unique elements")


def _items(validator: Json, items: Json, value: Json, schema: Json) -> Iterator[ValidationError]:
    most = max(schema.get("maxItems", inf), MAX_ENTRIES_EXPLAINED)
    if isinstance(value, list) and len(value) <= most:
        yield from Draft7Validator.VALIDATORS["items"](validator, items, value, schema)


_Explainer = validators.extend(  # type: ignore[no-untyped-call]
    Draft7Validator, {"uniqueItems": _unique_items, "items": _items}
)


class Schema:
    """fastjsonschema accepts quickly; jsonschema explains what it refused."""

    def __init__(self, document: Json) -> None:
        self.document = document

    @cached_property
    def _compiled(self) -> Callable[[Json], object]:
        compiled: Callable[[Json], object] = fastjsonschema.compile(self.document, _NO_FETCHING)
        return compiled

    def accepts(self, data: Json) -> bool:
        try:
            self._compiled(data)
        except fastjsonschema.JsonSchemaValueException:
            return False
        return True

    def failures(self, data: Json) -> Iterable[ValidationError]:
        if not self.accepts(data):
            yield from _Explainer(self.document, registry=_NOTHING_ELSE).iter_errors(data)

    def errors(self, data: Json) -> list[str]:
        """The first few."""
        return [describe(error, "") for error in islice(self.failures(data), MAX_ERRORS)]


GRAPH_SCHEMA = Schema(json.loads((files(__package__) / "graph.schema.json").read_bytes()))


_FORMATS = FormatChecker(())
_FORMATS.checks("regex", (re.error, OverflowError, RecursionError, ValueError))(
    lambda value: not isinstance(value, str) or bool(re.compile(value))
)
_METASCHEMA = _Explainer(
    # With these, each `$ref` in it would go back to the plain validator.
    {k: v for k, v in Draft7Validator.META_SCHEMA.items() if k not in ("$schema", "$id")},
    format_checker=_FORMATS,
)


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
    for place, schema in embedded_schemas(document):
        errors = [describe(e, place) for e in islice(_METASCHEMA.iter_errors(schema), MAX_ERRORS)]
        yield from errors
        try:
            if not errors:
                check_references(schema, _first_error)
        except BadReference as error:
            yield f"{place}: {error}"


def _first_error(schema: Json) -> str | None:
    return next((describe(error, "it") for error in _METASCHEMA.iter_errors(schema)), None)


def describe(error: ValidationError, root: str) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in error.absolute_path)
    place = (root + "".join(steps)).lstrip(".") or "top level"
    value = abbreviated(error.instance)
    schema: Json = error.schema
    if error.validator in ("not", "pattern") and not root and "description" in schema:
        return f"{place}: {value} is not {schema['description']}"
    if error.validator == "maxItems":
        return f"{place}: more than {error.validator_value} entries"
    message = error.message.replace(repr(error.instance), value)
    return f"{place}: {message[:MAX_MESSAGE]}{'...' * (len(message) > MAX_MESSAGE)}"
