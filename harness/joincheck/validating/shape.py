"""Each way in which data breaks a schema, at its exact place."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from jsonschema import ValidationError

from joincheck.documents import Place
from joincheck.errors import suggestion
from joincheck.validating.findings import Finding, Severity
from joincheck.validating.places import spelled, value_at
from joincheck_reference.admission import Layer
from joincheck_reference.admission.shape import CODES
from joincheck_reference.schemas import Schema, describe
from joincheck_reference.values import Json

MAX_FLAWS = 10_000
GAVE_UP = Finding(
    Layer.SHAPE,
    "unchecked",
    f"nothing more is looked for after {MAX_FLAWS:,} errors of shape",
    (),
    severity=Severity.NOTE,
)

_CODES = CODES | {"exclusiveMinimum": "out-of-range"}
_YAML_1_1_BOOLEANS = ("yes", "no", "on", "off")


class Flaw(NamedTuple):
    code: str
    place: Place
    message: str
    meant: str | None = None
    """For an unknown field, the absent one that it is probably a misspelling of."""

    def finding(self, data: Json) -> Finding:
        in_node = self.place[:1] in (("nodes",), ("steps",))
        name = value_at(data, (*self.place[:2], "id")) if in_node else None
        nodes = (name,) if isinstance(name, str) else ()
        return Finding(Layer.SHAPE, self.code, self.message, self.place, nodes)


def flaws_in(data: Json, schema: Schema) -> list[Flaw]:
    """One for each place: a value of the wrong type is not out of range as well."""
    found: dict[Place, Flaw] = {}
    for flaw in (each for error in schema.failures(data) for each in _flaws(error)):
        found.setdefault(flaw.place, flaw)
        if len(found) == MAX_FLAWS:
            break
    return list(found.values())


def _flaws(error: ValidationError) -> Iterator[Flaw]:
    code, place = _code(error), tuple(error.absolute_path)
    schema: Json = error.schema
    value: Json = error.instance
    if code == "unknown-field":
        known = schema["properties"]
        for key in (key for key in value if key not in known):
            meant = next((k for k in get_close_matches(key, known, n=1) if k not in value), None)
            message = f"{spelled(place)}: the field {key!r} is unknown.{suggestion(key, known)}"
            yield Flaw(code, (*place, key), message, meant)
    elif code == "missing-field":
        for key in (key for key in schema["required"] if key not in value):
            yield Flaw(code, (*place, key), f"{spelled(place)}: the field {key!r} is missing")
    elif "propertyNames" in error.schema_path:
        yield Flaw(code, (*place, value), describe(error, ""))
    else:
        yield Flaw(code, place, describe(error, "") + _hint(schema, value))


def _code(error: ValidationError) -> str:
    return _CODES.get(str(error.validator), "bad-format")


def _hint(schema: Json, value: Json) -> str:
    types = schema.get("type", ())
    if "boolean" in types and isinstance(value, str) and value.lower() in _YAML_1_1_BOOLEANS:
        return ". Write true or false."
    if "string" in types and isinstance(value, int | float):
        return ". Put it in quotes."
    return ""
