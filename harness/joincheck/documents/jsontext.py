"""JSON, read strictly. Positions are worked out only when one is asked for."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from reprlib import repr as abbreviated

from joincheck.documents.document import Document, Place, Position, Unreadable
from joincheck.documents.limits import MAX_NESTING, QUOTED, too_deep, too_deep_at
from joincheck_reference.values import Json, freeze

_TOKEN = re.compile(rf"(?P<scalar>{QUOTED}|[-+.\w]{{3,}})(?P<colon>\s*+:)?|[{{}}]")
_DOUBTFUL = re.compile(r"\\u|\d{16}|\d[eE]|NaN|Infinity")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_value_at = json.JSONDecoder().raw_decode

_Entries = dict[str | int, tuple[int, int]]
"""The offsets at which each entry and its value begin."""


class JsonDocument(Document):
    def __init__(self, text: str) -> None:
        self._text = text
        self._entries: dict[int, _Entries] = {}
        if (offset := too_deep_at(text, MAX_NESTING)) is not None:
            raise Unreadable(too_deep(), Position.after(text[:offset]))
        try:
            self.data = _strictly(text)
        except json.JSONDecodeError as error:
            raise Unreadable(
                f"not JSON: {error.msg}", Position(error.lineno, error.colno)
            ) from None
        except (ValueError, TypeError) as error:
            offset, cause = next(_faults(text), (0, str(error)))
            raise Unreadable(cause, Position.after(text[:offset])) from None

    def position(self, place: Place) -> Position:
        shown = value = self._next_value(0)
        for key in place:
            if value not in self._entries:
                self._entries[value] = self._entries_of(value)
            if key not in self._entries[value]:
                break
            shown, value = self._entries[value][key]
        line = bisect_right(self._line_starts, shown)
        return Position(line, shown - self._line_starts[line - 1] + 1)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(each.end() for each in re.finditer("\n", self._text))]

    def _entries_of(self, start: int) -> _Entries:
        text, entries = self._text, _Entries()
        offset = self._next_value(start + 1)
        for index in count() if text[start] in "[{" else ():
            if text[offset] in "]}":
                break
            key, key_end = _value_at(text, offset) if text[start] == "{" else (index, offset)
            entries[key] = offset, (value := self._next_value(key_end))
            offset = self._next_value(_value_at(text, value)[1])
        return entries

    def _next_value(self, offset: int) -> int:
        gap = _BETWEEN_VALUES.match(self._text, offset)
        return gap.end() if gap else offset


def _object(pairs: list[tuple[str, Json]]) -> Json:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise ValueError("a key appears twice")
    return result


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:40]} is not a JSON number")
    return number


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)


def _strictly(text: str) -> Json:
    data = _DECODER.decode(text)
    freeze(data)  # refuses what a state cannot hold: huge integers and lone surrogates
    return data


def _faults(text: str) -> Iterator[tuple[int, str]]:
    """The offset and cause of what `_strictly` refuses in sound JSON."""
    keys: list[set[str]] = []
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            keys.append(set())
        elif token[0] == "}":
            keys.pop()
        elif _DOUBTFUL.search(token[0]) and (cause := _scalar_fault(token["scalar"])):
            yield token.start(), cause
        elif token["colon"] and keys:
            if (key := json.loads(token["scalar"])) in keys[-1]:
                yield token.start(), f"the key {abbreviated(key)} appears twice"
            keys[-1].add(key)


def _scalar_fault(text: str) -> str | None:
    try:
        _strictly(text)
    except (ValueError, TypeError) as error:
        if text.lstrip("-").isdigit():
            return "this integer exceeds the 53-bit range"
        return "this string holds half of a surrogate pair" if text[0] == '"' else str(error)
    return None
