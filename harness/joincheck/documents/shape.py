"""Refuses data that is not of the version and the shape that its kind of file has."""

from collections.abc import Iterable
from itertools import islice

from joincheck.errors import InputError
from joincheck_reference.schemas import MAX_ERRORS, Schema
from joincheck_reference.values import Json

MAX_ERRORS_SHOWN = MAX_ERRORS


def check_shape(data: Json, schema: Schema, newest: int, source: str) -> None:
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{source}: version {version} needs a newer joincheck; this reads {newest}"
        )
    if version == str(newest):
        raise InputError(f"{source}: version must be the number {newest}, without quotes")
    refuse(source, schema.errors(data))


def refuse(source: str, errors: Iterable[str]) -> None:
    if shown := list(islice(errors, MAX_ERRORS_SHOWN)):
        raise InputError("\n".join(f"{source}: {error}" for error in shown))
