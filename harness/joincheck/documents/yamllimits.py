"""Measures YAML on its events alone: building the tree recurses in C, and expands aliases."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from joincheck.documents.document import Position, Unreadable
from joincheck.documents.limits import MAX_BYTES, MAX_NESTING, MAX_YAML_VALUES, too_deep, too_large

TAG = "tag:yaml.org,2002:"

_TAG_DIRECTIVE = re.compile("%TAG[ \t](?<![^\n\r\x85\u2028\u2029].{5})")
"""At the start of a line. The parser takes time by the square of their number."""


@dataclass(slots=True)
class _Opened:
    """A list or a mapping, with the totals before it and the deepest level reached in it."""

    anchor: str | None
    values: int
    size: int
    deepest: int


def check_limits(text: str) -> None:
    """Totals are with aliases written out. The size is about that of the same JSON."""
    if directive := _TAG_DIRECTIVE.search(text):
        raise Unreadable("tags are not supported", Position.after(text[: directive.start()]))
    documents = values = size = 0
    enclosing = [_Opened(None, 0, 0, 0)]
    anchored: dict[str | None, tuple[int, int, int]] = {}
    event: Any
    for event in iter(yaml.CSafeLoader(text).get_event, None):
        kind, level = type(event), len(enclosing) - 1
        if tag := getattr(event, "tag", None):
            raise refusal(event, f"tags such as {tag.replace(TAG, '!!')} are not supported")
        if kind is yaml.ScalarEvent:
            anchored[event.anchor] = extent = 1, len(event.value) + 2, 0
            values, size = values + 1, size + extent[1]
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            enclosing.append(_Opened(event.anchor, values, size, level + 1))
            values, size = values + 1, size + 2
        elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
            ended = enclosing.pop()
            depth = ended.deepest - level + 1
            anchored[ended.anchor] = values - ended.values, size - ended.size, depth
            enclosing[-1].deepest = max(enclosing[-1].deepest, ended.deepest)
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchored:
                raise refusal(event, f"*{event.anchor} names no anchor that ends before it")
            extent = anchored[event.anchor]
            values, size = values + extent[0], size + extent[1]
            enclosing[-1].deepest = max(enclosing[-1].deepest, level + extent[2])
        elif kind is yaml.DocumentStartEvent and (documents := documents + 1) > 1:
            raise refusal(event, "a second YAML document begins. Give each its own file")
        if enclosing[-1].deepest > MAX_NESTING:
            raise refusal(event, too_deep())
        if size > MAX_BYTES:
            raise refusal(event, f"written out, {too_large(MAX_BYTES)}")
        if values > MAX_YAML_VALUES:
            cause = f"written out, larger than the limit of {MAX_YAML_VALUES:,} keys and values"
            raise refusal(event, cause)


def refusal(at: yaml.Node | yaml.Event, cause: str) -> Unreadable:
    return Unreadable(cause, position_of(at.start_mark))


def position_of(mark: Any) -> Position:
    return Position(mark.line + 1, mark.column + 1)
