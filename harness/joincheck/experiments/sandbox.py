"""The part of Jinja that experiment files may use: expressions over JSON, of bounded cost."""

import json
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, NoReturn

from jinja2 import StrictUndefined, Undefined, nodes
from jinja2.filters import FILTERS
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.tests import TESTS

from joincheck.errors import suggestion
from joincheck_reference.values import Json

MAX_VALUE_LENGTH = 100_000
"""Of any value, as JSON."""
MAX_DIGITS = 15

_JINJA_FILTERS = (
    *("abs", "default", "first", "float", "int", "last", "length", "list", "lower", "map", "max"),
    *("min", "reject", "rejectattr", "reverse", "select", "selectattr", "sort", "string", "sum"),
    *("trim", "unique", "upper"),
)
_JINJA_TESTS = (
    *("boolean", "defined", "eq", "ge", "gt", "in", "integer", "le", "lt", "mapping", "ne"),
    *("none", "number", "string", "undefined"),
)
_FORBIDDEN = {nodes.Call: "calls are not allowed; use a filter", nodes.Pow: "** is not allowed"}


def as_json_text(value: object) -> str:
    text = json.dumps(value, allow_nan=False, ensure_ascii=False, default=_not_json)
    _limit(len(text))
    return text


def _not_json(value: object) -> NoReturn:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    raise TypeError(f"a {type(value).__name__} is not JSON")


def _limit(length: int) -> None:
    if length > MAX_VALUE_LENGTH:
        raise ValueError(f"a value is longer than the limit of {MAX_VALUE_LENGTH:,} characters")


# Jinja's own versions of these three can be made to fill the memory in one call.


def _join(items: list[Json], separator: str = "") -> str:
    _limit(len(items) * len(separator))
    return separator.join(map(str, items))


def _replace(text: str, old: str, new: str) -> str:
    _limit(text.count(old) * len(new))
    return text.replace(old, new)


def _round(number: float, digits: int = 0) -> float:
    return round(number, max(-MAX_DIGITS, min(digits, MAX_DIGITS)))


_OWN_FILTERS: dict[str, Callable[..., Json]] = {
    "combine": lambda left, right: {**left, **right},
    "join": _join,
    "replace": _replace,
    "round": _round,
    "split": lambda text, separator=None: text.split(separator),
    "values": lambda record: list(record.values()),
}


def _bounded(function: Callable[..., Json]) -> Callable[..., Json]:
    """The filter gives a list in place of a generator, and nothing beyond the limit."""

    @wraps(function)
    def call(*arguments: Json, **keywords: Json) -> Json:
        result = function(*arguments, **keywords)
        if not isinstance(result, Iterator):
            as_json_text(result if not isinstance(result, Undefined) else None)
            return result
        items, length = [], 0
        for item in result:
            _limit(length := length + len(as_json_text(item)))
            items.append(item)
        return items

    return call


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset("*%")

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, optimized=False, keep_trailing_newline=True)
        filters = {name: FILTERS[name] for name in _JINJA_FILTERS} | _OWN_FILTERS
        self.filters = {name: _bounded(each) for name, each in filters.items()}
        self.tests = {name: TESTS[name] for name in _JINJA_TESTS}
        self.globals = {}

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, str | list | tuple) or isinstance(right, str | list | tuple):
            raise TypeError(f"{operator} takes only numbers")
        return super().call_binop(context, operator, left, right)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Only data: `cart.items` is the key `items`, and never a method."""
        try:
            return obj[argument]
        except (TypeError, LookupError):
            return self.undefined(f"there is no {argument!r} in {json.dumps(obj, default=str):.60}")

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def objections(self, tree: nodes.Node) -> Iterator[str]:
        for node in tree.find_all(nodes.Expr):
            if type(node) in _FORBIDDEN:
                yield _FORBIDDEN[type(node)]
            elif isinstance(node, nodes.Filter) and node.name not in self.filters:
                yield f"there is no filter {node.name!r}.{suggestion(node.name, self.filters)}"
            elif isinstance(node, nodes.Test) and node.name not in self.tests:
                yield f"there is no test {node.name!r}.{suggestion(node.name, self.tests)}"
