"""Follows each `$ref` of a user's schema, so that using the schema is known to be safe."""

from collections.abc import Callable, Iterator
from typing import Any

from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT7

from .values import Json

MAX_APPLIED = 10_000
"""Subschemas that apply to one value, with each `$ref` written out."""
MAX_CHAIN = 64

_DRAFT_7 = "http://json-schema.org/draft-07/schema"


class BadReference(Exception):
    pass


def check_references(schema: Json, first_error: Callable[[Json], str | None]) -> None:
    """The schema is well-shaped, but a `$ref` may lead to a part that nothing has looked at."""
    try:
        targets = _targets(schema, first_error)
    except (ValueError, TypeError, AttributeError) as error:
        raise BadReference(f"an $id or a $ref cannot be followed: {error}") from None
    measured: dict[int, tuple[int, int]] = {}

    def measure(part: Json, above: tuple[int, ...]) -> tuple[int, int]:
        """How many subschemas it applies to the value that it is given, and their longest chain."""
        if id(part) in above:
            raise BadReference("its $ref leads back to itself without end")
        if id(part) not in measured and len(above) < MAX_CHAIN:
            inner = [targets[id(part)]] if id(part) in targets else _applied_in_place(part)
            sizes = [(0, 0), *(measure(each, (*above, id(part))) for each in inner)]
            measured[id(part)] = 1 + sum(n for n, _ in sizes), 1 + max(n for _, n in sizes)
        applied, chain = measured.get(id(part), (0, 1))
        if len(above) + chain > MAX_CHAIN:
            raise BadReference(f"with each $ref written out, it nests deeper than {MAX_CHAIN}")
        if applied > MAX_APPLIED:
            raise BadReference(f"with each $ref written out, it has over {MAX_APPLIED:,} parts")
        return applied, chain

    for target in targets.values():
        measure(target, ())


def _targets(schema: Json, first_error: Callable[[Json], str | None]) -> dict[int, Json]:
    """What each part that has a `$ref` refers to, by the part's identity."""
    root = DRAFT7.create_resource(schema)
    uri = root.id() or ""
    registry: Registry[Json] = Registry().with_resource(uri, root).crawl()
    seen: set[int] = set()
    referring = list(_referring(schema, registry.resolver(uri), seen))
    targets = {}
    for part, resolver in referring:
        named = f"$ref {part['$ref']!r:.200}"
        try:
            found = resolver.lookup(part["$ref"])
        except (Unresolvable, ValueError, TypeError):
            raise BadReference(f"{named} is not a place in this schema") from None
        targets[id(part)] = target = found.contents
        if id(target) not in seen:
            if error := first_error(target):
                raise BadReference(f"{named} does not lead to a schema ({error})")
            referring += _referring(target, found.resolver, seen)
        _require_draft_7(target)
    return targets


def _referring(part: Json, resolver: Any, seen: set[int]) -> Iterator[tuple[Json, Any]]:
    if not isinstance(part, dict) or id(part) in seen:
        return
    seen.add(id(part))
    if "$ref" in part:
        yield part, resolver
    for each in (*DRAFT7.subresources_of(part), *part.get("dependencies", {}).values()):
        if isinstance(each, dict):
            _require_draft_7(each)
            yield from _referring(each, resolver.in_subresource(DRAFT7.create_resource(each)), seen)


def _require_draft_7(part: Json) -> None:
    """Anywhere but at the top, `$schema` would switch to rules that it was not checked by."""
    if isinstance(part, dict) and part.get("$schema", _DRAFT_7).rstrip("#") != _DRAFT_7:
        raise BadReference(f"$schema {part['$schema']!r:.80} is not draft-07")


def _applied_in_place(part: Json) -> list[Json]:
    if not isinstance(part, dict):
        return []
    listed = [each for key in ("allOf", "anyOf", "oneOf") for each in part.get(key, ())]
    single = [part[key] for key in ("not", "if", "then", "else") if key in part]
    return [*listed, *single, *part.get("dependencies", {}).values()]
