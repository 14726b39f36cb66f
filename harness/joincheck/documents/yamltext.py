"""YAML that means what JSON can: one document, string keys, and the scalars of YAML 1.2."""

import math
import re
from typing import Any

import yaml

from joincheck.documents.document import Document, Place, Position, Unreadable
from joincheck.documents.yamllimits import TAG, check_limits, position_of, refusal
from joincheck_reference.values import clone, freeze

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
        self._pairs: dict[yaml.Node, dict[object, tuple[yaml.Node, yaml.Node]]] = {}
        try:
            check_limits(text)
            loader = _Loader(text, merging)
            if (root := loader.get_single_node()) is None:
                raise Unreadable("the file is empty")
            self._root = root
            self.data = clone(loader.construct_document(root))  # aliases share no object
        except yaml.MarkedYAMLError as error:
            raise Unreadable(_syntax_error(error, text), position_of(error.problem_mark)) from None
        except yaml.reader.ReaderError as error:
            before = text.encode()[: error.position].decode(errors="ignore")
            raise Unreadable(f"not YAML: {error.reason}", Position.after(before)) from None

    def position(self, place: Place) -> Position:
        node = shown = self._root
        for key in place:
            if not (found := self._entry(node, key)):
                break
            shown, node = found
        return position_of(shown.start_mark)

    def _entry(self, node: yaml.Node, key: str | int) -> tuple[yaml.Node, yaml.Node] | None:
        if isinstance(node, yaml.MappingNode):
            if node not in self._pairs:  # merged keys come first, and lose
                self._pairs[node] = {pair[0].value: pair for pair in node.value}
            return self._pairs[node].get(key)
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            return node.value[key], node.value[key]
        return None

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
            raise refusal(node, "this integer exceeds the 53-bit range") from None
        return value

    def finite_number(self, node: yaml.ScalarNode) -> float:
        if not math.isfinite(value := self.construct_yaml_float(node)):
            raise refusal(node, f"{node.value} is not a JSON number")
        return value


for _name, _pattern in _CORE_SCHEMA.items():
    _Loader.add_implicit_resolver(TAG + _name, re.compile(rf"(?:{_pattern})\Z"), None)
_Loader.add_constructor(TAG + "int", _Loader.integer)
_Loader.add_constructor(TAG + "float", _Loader.finite_number)
_Loader.add_constructor(TAG + "merge", lambda loader, node: "<<")  # anywhere but as a key


def _check_keys(mapping: yaml.MappingNode) -> None:
    seen: dict[str, yaml.Node] = {}
    for key, _ in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise refusal(key, "a key must be a string, not a list or a mapping")
        if key.tag not in (TAG + "str", TAG + "merge"):
            raise refusal(key, f"a key must be a string. Put it in quotes: {key.value!r}")
        if key.value in seen:
            line = position_of(seen[key.value].start_mark).line
            raise refusal(key, f"the key {key.value!r} appears twice, first on line {line}")
        seen[key.value] = key


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> str:
    cause = f"not YAML: {error.problem}"
    if error.context and error.context_mark:
        cause += f" ({error.context}, from line {position_of(error.context_mark).line})"
    # Quoted, the line shows its tabs and odd spaces.
    number, column = position_of(error.problem_mark)
    line = "".join(text.splitlines()[number - 1 : number])[max(0, column - 40) : column + 40]
    cause += f", at {line!r}" if line else ""
    return cause + (". Put a ${...} in quotes." if "${" in line else "")
