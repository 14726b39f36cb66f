"""YAML that means what JSON can: one document, string keys, and the scalars of YAML 1.2."""

import math
import re
from dataclasses import dataclass
from typing import Any

import yaml

from joincheck.documents.document import (
    MAX_BYTES,
    MAX_NESTING,
    TOO_DEEP,
    Document,
    Place,
    Position,
    Unreadable,
)
from joincheck_reference.values import clone, freeze

_TAG = "tag:yaml.org,2002:"
_CORE_SCHEMA = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+",
    "float": r"[-+]?((\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|\.(inf|Inf|INF))"
    r"|\.(nan|NaN|NAN)",
    "merge": r"<<",
}


class YamlDocument(Document):
    def __init__(self, text: str, *, merging: bool = True) -> None:
        self._text = text
        try:
            _check_limits(text)
            loader = _Loader(text, merging)
            if (root := loader.get_single_node()) is None:
                raise Unreadable("the file is empty")
            self._root = root
            self.data = clone(loader.construct_document(root))  # aliases share no object
        except yaml.MarkedYAMLError as error:
            raise Unreadable(_syntax_error(error, text), _position(error.problem_mark)) from None
        except yaml.reader.ReaderError as error:
            before = text.encode()[: error.position].decode(errors="ignore")
            raise Unreadable(f"not YAML: {error.reason}", Position.after(before)) from None

    def position(self, place: Place) -> Position:
        node = shown = self._root
        for key in place:
            if isinstance(node, yaml.MappingNode):
                found = [pair for pair in node.value if pair[0].value == key]
            elif isinstance(node, yaml.SequenceNode) and isinstance(key, int):
                found = [(each, each) for each in node.value[key : key + 1]]
            else:
                break
            if not found:
                break
            shown, node = found[-1]  # merged keys come first, and lose
        return _position(shown.start_mark)

    def without_merges(self) -> Document:
        return YamlDocument(self._text, merging=False) if "<<" in self._text else self


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # in place of YAML 1.1's, where `no` is false

    def __init__(self, text: str, merging: bool) -> None:
        super().__init__(text)
        self._merging = merging
        self._flattened: set[yaml.Node] = set()

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if node not in self._flattened:  # afterwards, a merged key may be there twice
            self._flattened.add(node)
            _check_keys(node)
            if self._merging:
                super().flatten_mapping(node)

    def integer(self, node: yaml.ScalarNode) -> int:
        try:
            value = int(node.value, 0 if node.value.startswith(("0o", "0x")) else 10)
            freeze(value)
        except (ValueError, TypeError):
            raise _refusal(node, "this integer exceeds the 53-bit range") from None
        return value

    def finite_number(self, node: yaml.ScalarNode) -> float:
        if not math.isfinite(value := self.construct_yaml_float(node)):
            raise _refusal(node, f"{node.value} is not a JSON number")
        return value


for _name, _pattern in _CORE_SCHEMA.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(rf"(?:{_pattern})\Z"), None)
_Loader.add_constructor(_TAG + "int", _Loader.integer)
_Loader.add_constructor(_TAG + "float", _Loader.finite_number)
_Loader.add_constructor(_TAG + "merge", lambda loader, node: "<<")  # anywhere but as a key


def _check_keys(mapping: yaml.MappingNode) -> None:
    seen: dict[str, yaml.Node] = {}
    for key, _ in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _refusal(key, "a key must be a string, not a list or a mapping")
        if key.tag not in (_TAG + "str", _TAG + "merge"):
            raise _refusal(key, f"a key must be a string. Put it in quotes: {key.value!r}")
        if key.value in seen:
            line = _position(seen[key.value].start_mark).line
            raise _refusal(key, f"the key {key.value!r} appears twice, first on line {line}")
        seen[key.value] = key


@dataclass
class _Extent:
    """Of a value with its aliases written out. The size is about that of its JSON."""

    anchor: str | None = None
    size: int = 2
    depth: int = 0


def _check_limits(text: str) -> None:
    """On the events alone: building the tree recurses in C, and merging expands aliases."""
    documents, enclosing = 0, [_Extent()]
    anchored: dict[str | None, _Extent] = {}
    for event in yaml.parse(text, yaml.CSafeLoader):
        if tag := getattr(event, "tag", None):
            raise _refusal(event, f"tags such as {tag.replace(_TAG, '!!')} are not supported")
        match event:
            case yaml.DocumentStartEvent() if (documents := documents + 1) > 1:
                raise _refusal(event, "a second YAML document begins. Give each its own file")
            case yaml.CollectionStartEvent():
                enclosing.append(_Extent(event.anchor, depth=1))
                if len(enclosing) - 1 > MAX_NESTING:
                    raise _refusal(event, TOO_DEEP)
                continue
            case yaml.CollectionEndEvent():
                ended = enclosing.pop()
            case yaml.ScalarEvent():
                ended = _Extent(event.anchor, len(event.value) + 2)
            case yaml.AliasEvent() if event.anchor in anchored:
                ended = anchored[event.anchor]
            case yaml.AliasEvent():
                raise _refusal(event, f"*{event.anchor} names no anchor that ends before it")
            case _:
                continue
        anchored[ended.anchor] = ended
        parent = enclosing[-1]
        parent.size += ended.size
        parent.depth = max(parent.depth, ended.depth + 1)
        if len(enclosing) - 1 + ended.depth > MAX_NESTING:
            raise _refusal(event, TOO_DEEP)
        if parent.size > MAX_BYTES:
            raise _refusal(event, f"written out, larger than the limit of {MAX_BYTES:,} bytes")


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> str:
    cause = f"not YAML: {error.problem}"
    if error.context and error.context_mark:
        cause += f" ({error.context}, from line {_position(error.context_mark).line})"
    # Quoted, the line shows its tabs and odd spaces.
    number, column = _position(error.problem_mark)
    line = "".join(text.splitlines()[number - 1 : number])[max(0, column - 40) : column + 40]
    cause += f", at {line!r}" if line else ""
    return cause + (". Put a ${...} in quotes." if "${" in line else "")


def _refusal(at: yaml.Node | yaml.Event, cause: str) -> Unreadable:
    return Unreadable(cause, _position(at.start_mark))


def _position(mark: Any) -> Position:
    return Position(mark.line + 1, mark.column + 1)
