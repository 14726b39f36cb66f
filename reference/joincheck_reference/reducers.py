"""The reducers that let unordered nodes share a path."""

from collections.abc import Callable
from typing import NamedTuple

from .values import Json


class Reducer(NamedTuple):
    fold: Callable[[list[Json]], Json]
    blanks: tuple[Json, ...]
    """What the path may hold, instead of being absent, while nothing is written to it."""
    operand: Json
    """The JSON Schema of the values that it folds."""


def concatenate(lists: list[list[Json]]) -> list[Json]:
    return [item for items in lists for item in items]


def unite(lists: list[list[str]]) -> list[str]:
    return sorted(set(concatenate(lists)))


REDUCERS = {
    "append": Reducer(concatenate, ([],), {"type": "array"}),
    "union": Reducer(unite, ([],), {"type": "array", "items": {"type": "string"}}),
    "sum": Reducer(sum, (0,), {"type": "integer"}),
    # The integers have no least element. Engines that need a default use 0 or null.
    "max": Reducer(max, (0, None), {"type": "integer"}),
    "any_veto": Reducer(any, (False,), {"type": "boolean"}),
}
