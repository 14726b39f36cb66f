"""Values and tests that are computed from a state. They are plain data until they are used."""

import json
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from jinja2 import TemplateError, nodes
from jinja2.environment import TemplateExpression

from joincheck.experiments.sandbox import Sandbox, as_json_text
from joincheck_reference.invariants import meets
from joincheck_reference.values import Json, State, freeze

MAX_EXPRESSION_LENGTH = 1000
WHOLE_STATE = "state"
"""Reaches keys that are not identifiers, unless the state has a key of this name."""

_SANDBOX = Sandbox()
_FAILURES = (TemplateError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class ExpressionError(Exception):
    """An expression cannot be compiled, or fails on the state that it was given."""


class Compiled(NamedTuple):
    function: TemplateExpression
    names: frozenset[str]
    is_text: bool


@dataclass(frozen=True)
class Expression:
    """`{{ a + 1 }}` gives a value of any type. With anything around it, it gives text."""

    source: str
    origin: str
    """The file, line and column."""

    def evaluate(self, state: State) -> Json:
        function = compiled(self.source).function
        try:
            value = json.loads(as_json_text(function({WHOLE_STATE: state} | state)))
            freeze(value)  # refuses what a state cannot hold
        except (*_FAILURES, RecursionError) as error:
            raise ExpressionError(f"{self.origin}: {error}") from None
        return value


@dataclass(frozen=True)
class Claim:
    words: str
    test: Expression | Json
    """An expression that must be true, or a schema that the state must meet."""

    def holds(self, state: State) -> bool:
        if isinstance(self.test, Expression):
            return bool(self.test.evaluate(state))
        return meets([self.test], state)

    def objection(self, state: State) -> str | None:
        """A state that the test cannot even be applied to does not meet it."""
        try:
            return None if self.holds(state) else f"it is not true that {self.words}"
        except ExpressionError as error:
            return f"it is not true that {self.words} ({error})"


def filled_in(template: Json, state: State) -> Json:
    """The value, with each `Expression` in it evaluated."""
    if isinstance(template, dict):
        return {key: filled_in(each, state) for key, each in template.items()}
    if isinstance(template, list):
        return [filled_in(each, state) for each in template]
    return template.evaluate(state) if isinstance(template, Expression) else template


@cache
def compiled(source: str) -> Compiled:
    if len(source) > MAX_EXPRESSION_LENGTH:
        raise ExpressionError(f"longer than the limit of {MAX_EXPRESSION_LENGTH:,} characters")
    try:
        value, is_text = _parsed(source)
        # The same tree as `compile_expression` makes, which takes no text around an expression.
        tree = nodes.Template([nodes.Assign(nodes.Name("result", "store"), value, lineno=1)])
        for objection in _SANDBOX.objections(tree):
            raise ExpressionError(objection)
        tree.set_environment(_SANDBOX)
        function = TemplateExpression(_SANDBOX.from_string(tree), undefined_to_none=False)
    except TemplateError as error:
        raise ExpressionError(f"not an expression: {error.message}") from None
    except (RecursionError, SyntaxError):
        raise ExpressionError("nested too deeply") from None
    names = frozenset(each.name for each in tree.find_all(nodes.Name) if each.ctx == "load")
    return Compiled(function, names, is_text)


def _parsed(source: str) -> tuple[nodes.Expr, bool]:
    parts: list[nodes.Expr] = []
    for statement in _SANDBOX.parse(source).body:
        if not isinstance(statement, nodes.Output):
            raise ExpressionError("{% statements %} are not allowed")
        parts += statement.nodes
    filled = [p for p in parts if not (isinstance(p, nodes.TemplateData) and p.data.isspace())]
    return (filled[0], False) if len(filled) == 1 else (nodes.Concat(parts), True)
