"""JSON, read strictly. Positions are worked out only when one is asked for."""

import json
from functools import cached_property
from typing import NoReturn

from json_source_map import handle, types  # type: ignore[import-untyped]

from joincheck.documents.document import (
    MAX_NESTING,
    TOO_DEEP,
    Document,
    Place,
    Position,
    Unreadable,
)
from joincheck_reference.values import Json, freeze


class _RepeatedKey(Exception):
    pass


class JsonDocument(Document):
    def __init__(self, text: str) -> None:
        self._text = text
        try:
            self.data = self._parsed()
            _check_nesting(self.data)
            freeze(self.data)  # refuses what a state cannot hold: huge integers and lone surrogates
        except json.JSONDecodeError as error:
            position = Position(error.lineno, error.colno)
            raise Unreadable(f"not JSON: {error.msg}", position) from None
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None
        except (ValueError, TypeError) as error:
            raise Unreadable(str(error)) from None

    def position(self, place: Place) -> Position:
        pointer = ""
        for key in place:
            # The source map spells a key as the file does, with or without escapes.
            spellings = (json.dumps(str(key), ensure_ascii=each)[1:-1] for each in (False, True))
            deeper = [f"{pointer}/{s}" for s in spellings if f"{pointer}/{s}" in self._positions]
            if not deeper:
                break
            pointer = deeper[0]
        return self._positions[pointer]

    def _parsed(self) -> Json:
        try:
            return json.loads(self._text, object_pairs_hook=_object, parse_constant=_no_constant)
        except _RepeatedKey:
            json.loads(self._text)  # only JSON that is otherwise sound has a source map
        seen = set()
        for pointer, position in self._source_map():
            if pointer in seen:
                raise Unreadable(f"the key {pointer.rpartition('/')[2]!r} appears twice", position)
            seen.add(pointer)
        raise Unreadable("a key appears twice in one object, once with escapes")

    @cached_property
    def _positions(self) -> dict[str, Position]:
        return dict(self._source_map())

    def _source_map(self) -> list[tuple[str, Position]]:
        entries = handle.value(source=self._text, current_location=types.Location(0, 0, 0))
        starts = ((pointer, each.key_start or each.value_start) for pointer, each in entries)
        return [(pointer, Position(at.line + 1, at.column + 1)) for pointer, at in starts]


def _object(pairs: list[tuple[str, Json]]) -> Json:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise _RepeatedKey
    return result


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _check_nesting(data: Json) -> None:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    raise RecursionError
