"""Dotted paths into a state."""

from collections.abc import Iterable

from .bitsets import BitSet, union
from .values import Json, State

ABSENT: Json = ...
"""What `read` gives for a path that the state does not hold. `None` is a value."""


def prefixes(path: str) -> list[str]:
    """`a.b.c` gives `a`, `a.b` and `a.b.c`."""
    parent, dot, _ = path.rpartition(".")
    return [*prefixes(parent), path] if dot else [path]


def overlap(left: str, right: str) -> bool:
    """Whether one path is a prefix of the other, key by key: `a` overlaps `a.b`, not `ab`."""
    return covers(left, right) or covers(right, left)


def covers(outer: str, inner: str) -> bool:
    """Whether `inner` is `outer` or lies below it."""
    return f"{inner}.".startswith(f"{outer}.")


class PathIndex:
    """Numbered things, by their paths. It finds overlaps without comparing each pair."""

    def __init__(self, entries: Iterable[tuple[int, str]]) -> None:
        self._at: dict[str, BitSet] = {}
        self._below: dict[str, BitSet] = {}
        self.everything: BitSet = 0
        for number, path in entries:
            self.everything |= 1 << number
            self._at[path] = self.at(path) | 1 << number
            for parent in prefixes(path)[:-1]:
                self._below[parent] = self._below.get(parent, 0) | 1 << number

    def at(self, path: str) -> BitSet:
        return self._at.get(path, 0)

    def nested_with(self, path: str) -> BitSet:
        """Those above `path` or below it."""
        return union(map(self.at, prefixes(path)[:-1])) | self._below.get(path, 0)

    def overlapping(self, path: str) -> BitSet:
        return self.at(path) | self.nested_with(path)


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
    while "." in path:
        key, _, path = path.partition(".")
        parent = state.get(key)
        state[key] = dict(parent) if isinstance(parent, dict) else {}
        state = state[key]
    if value is ABSENT:
        del state[path]
    else:
        state[path] = value
