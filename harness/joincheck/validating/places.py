"""Finds things in data that may have any shape."""

import re
from collections.abc import Iterator

from joincheck.documents import Place
from joincheck_reference.values import Json


def value_at(data: Json, place: Place) -> Json:
    """`None` if there is none."""
    try:
        for key in place:
            data = None if isinstance(data, str) else data[key]
    except (LookupError, TypeError):
        return None
    return data


def place_of_entry(data: Json, place: Place, entry: str) -> Place:
    """Of `entry` in the list at `place`, or else of that list."""
    entries = value_at(data, place)
    is_there = isinstance(entries, list) and entry in entries
    return (*place, entries.index(entry)) if is_there else place


def spelled(place: Place) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)
    return "".join(steps).removeprefix(".") or "top level"


def place_named(data: Json, message: str) -> Place:
    """The place that a message such as `steps.a[0]: ...` begins with, as far as it exists."""
    if isinstance(data, list) and (match := re.match(r"\[(\d+)\]", message)):
        index = int(match[1])
        return (index, *place_named(value_at(data, (index,)), message[match.end() :]))
    if isinstance(data, dict):
        rest = message.lstrip(".: ")
        if keys := [k for k in data if rest.startswith((f"{k}.", f"{k}[", f"{k}:", f"{k} is "))]:
            key = max(keys, key=len)  # a key may have dots of its own
            return (key, *place_named(data[key], rest[len(key) :]))
    return ()


def strings_in(value: Json) -> Iterator[str]:
    """Keys too."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from strings_in(each)
