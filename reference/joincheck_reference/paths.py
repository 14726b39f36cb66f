"""Dotted paths into a state."""

from itertools import accumulate

from .values import Json, State

ABSENT: Json = ...
"""What `read` gives for a path that the state does not hold. `None` is a value."""


def prefixes(path: str) -> list[str]:
    """`a.b.c` gives `a`, `a.b` and `a.b.c`."""
    return list(accumulate(path.split("."), lambda parent, key: f"{parent}.{key}"))


def overlap(left: str, right: str) -> bool:
    """Whether one path is a prefix of the other, key by key: `a` overlaps `a.b`, not `ab`."""
    return covers(left, right) or covers(right, left)


def covers(outer: str, inner: str) -> bool:
    """Whether `inner` is `outer` or lies below it."""
    return f"{inner}.".startswith(f"{outer}.")


def read(state: State, path: str) -> Json:
    value: Json = state
    for key in path.split("."):
        if not isinstance(value, dict) or key not in value:
            return ABSENT
        value = value[key]
    return value


def write(state: State, path: str, value: Json) -> None:
    """Replace the value at `path`, or delete it. Parents are copied: only `state` is changed."""
    if value is ABSENT and read(state, path) is ABSENT:
        return
    *parents, last = path.split(".")
    for key in parents:
        parent = state.get(key)
        state[key] = dict(parent) if isinstance(parent, dict) else {}
        state = state[key]
    if value is ABSENT:
        del state[last]
    else:
        state[last] = value
