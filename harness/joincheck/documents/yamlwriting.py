"""Writes an object as YAML, a line for each entry of its sections, keeping a file's comments."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import yaml

from joincheck.documents.document import Place
from joincheck.documents.yamltext import YamlDocument
from joincheck.reports.text import printable
from joincheck_reference.values import Json

_END: Place = ()


def yaml_text(data: dict[str, Json], earlier: str) -> str:
    """Keys and list items are plain words. A comment stays above its entry, or goes with it."""
    comments = _comments(earlier) if earlier else {}
    lines: list[str] = []
    for place, indent, text in [*_lines(data), (_END, "", "")]:
        lines += (indent + each for each in [*comments.get(place, ()), text])
    return "\n".join(lines)


def _lines(data: dict[str, Json]) -> Iterator[tuple[Place, str, str]]:
    for key, value in data.items():
        is_section = isinstance(value, dict | list)
        yield (key,), "", f"{key}:" if is_section else f"{key}: {_flow(value)}"
        for name in value if is_section else ():
            text = f"- {name}" if isinstance(value, list) else f"{name}: {_flow(value[name])}"
            yield (key, name), "  ", text


def _flow(value: Json) -> str:
    """JSON is YAML, and so are Python's escapes for what cannot be printed."""
    return printable(json.dumps(value, ensure_ascii=False))


def _comments(text: str) -> dict[Place, list[str]]:
    """Each belongs to the entry that begins on its line, or else to the next one."""
    text = "\n".join(text.splitlines())
    entries = sorted(_entries(YamlDocument(text)), key=lambda each: each[0])
    starts = [line for line, _ in entries]
    found = defaultdict(list)
    end, end_line = 0, 0
    tokens: Iterator[Any] = yaml.scan(text)
    for token in tokens:
        between = text[end : token.start_mark.index].split("\n")
        for line, piece in enumerate(between, end_line + 1):
            if comment := re.search("#.*", piece):
                index = bisect_left(starts, line)
                found[entries[index][1] if index < len(entries) else _END].append(comment[0])
        end, end_line = token.end_mark.index, token.end_mark.line
    return found


def _entries(document: YamlDocument) -> Iterator[tuple[int, Place]]:
    for key, value in document.data.items():
        yield document.position((key,)).line, (key,)
        for index, name in enumerate(value if isinstance(value, dict | list) else ()):
            place = key, index if isinstance(value, list) else name
            yield document.position(place).line, (key, name)
