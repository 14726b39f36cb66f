"""Tests a user's own reducer for what a join counts on."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable
from jsonschema import Draft7Validator

from joincheck.defaults import DEFAULT_SEED
from joincheck.errors import InputError, describe_exception
from joincheck_reference.paths import ABSENT
from joincheck_reference.schemas import describe, embedded_schema_errors, validator_of
from joincheck_reference.values import Json, same

MAX_VALUES = 8
DEFAULT_TRIALS = 200


class ReducerError(AssertionError):
    """The reducer breaks `law` when it folds `values`."""

    def __init__(self, law: str, values: Sequence[Any], message: str) -> None:
        super().__init__(law, values, message)
        self.law, self.values = law, list(values)

    def __str__(self) -> str:
        return f"{self.law}: {self.args[2]}"


def check_reducer(
    reducer: Callable[[Any, Any], Any],
    values: st.SearchStrategy[Any] | Iterable[Any],
    *,
    initial: Any = ABSENT,
    order_sensitive: bool = False,
    input_schema: Json = True,
    output_schema: Json = True,
    trials: int = DEFAULT_TRIALS,
    seed: int = DEFAULT_SEED,
) -> None:
    """Fold lists of `values` with `reducer(so_far, value)`, as `functools.reduce` does.

    Raises `ReducerError`, with the smallest list found, unless the reducer is deterministic, is
    pure, meets `output_schema` and, if not `order_sensitive`, gives one result in every order.
    """
    __tracebackhide__ = True
    if not callable(reducer) or trials < 1:
        raise InputError("the reducer must be a function of two values, and trials at least 1")
    operands = _operands(values, _validator(input_schema, "input_schema"))
    laws = _Laws(reducer, initial, order_sensitive, _validator(output_schema, "output_schema"))
    breaches: list[ReducerError] = []

    def breaks(trial: tuple[list[Any], list[Any]]) -> bool:
        try:
            laws.hold(*trial)
        except ReducerError as breach:
            breaches.append(breach)
            return True
        return False

    lists = st.lists(operands, min_size=1, max_size=MAX_VALUES)
    search = settings(
        max_examples=trials,
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=Verbosity.quiet,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
    )
    try:
        # With hidden state, a breach need not happen twice. It has happened all the same.
        with suppress(NoSuchExample, Flaky):
            pairs = lists.flatmap(lambda each: st.tuples(st.just(each), st.permutations(each)))
            find(pairs, breaks, settings=search, random=Random(seed))
    except Unsatisfiable:
        raise InputError("values: the strategy gives nothing that meets input_schema") from None
    if breaches:
        raise min(reversed(breaches), key=lambda breach: len(breach.values))


@dataclass
class _Laws:
    reducer: Callable[[Any, Any], Any]
    initial: Any
    order_sensitive: bool
    output: Draft7Validator

    def hold(self, values: list[Any], shuffled: list[Any]) -> None:
        result = self._fold(values)
        first = deepcopy(result)
        gave = f"{values!r} folds to {first!r}"
        if not _equal(again := self._fold(values), first):
            cause = "It is random, or keeps state between calls."
            raise ReducerError("determinism", values, f"{gave}, and then to {again!r}. {cause}")
        orders = [(order, deepcopy(self._fold(order))) for order in (shuffled, values[::-1])]
        if not _equal(result, first):
            raise ReducerError("purity", values, f"{gave}, which later calls change to {result!r}")
        if not _equal(again := self._fold(values), first):
            cause = "It keeps state between calls."
            message = f"{gave}, and after other orders to {again!r}. {cause}"
            raise ReducerError("purity", values, message)
        for order, other in () if self.order_sensitive else orders:
            if not _equal(other, first):
                hint = "If that is meant, pass order_sensitive=True."
                message = f"{gave}, but {order!r} to {other!r}. {hint}"
                raise ReducerError("commutativity", values, message)
        for error in self.output.iter_errors(first):
            raise ReducerError("output-schema", values, f"{gave}. {describe(error, 'result')}")

    def _fold(self, values: list[Any]) -> Any:
        start = [] if self.initial is ABSENT else [self.initial]
        so_far, *rest = map(deepcopy, (*start, *values))
        for value in rest:
            arguments = so_far, value
            before = deepcopy(arguments)
            try:
                so_far = self.reducer(*arguments)
            except Exception as error:
                message = f"reducer{before!r} raises {describe_exception(error)}"
                raise ReducerError("totality", values, message) from error
            if not all(map(_equal, arguments, before)):
                message = f"reducer{before!r} changes its arguments to {arguments!r}"
                raise ReducerError("purity", values, message)
            so_far = _comparable(so_far, "the reducer's result")
        return so_far


def _operands(
    values: st.SearchStrategy[Any] | Iterable[Any], schema: Draft7Validator
) -> st.SearchStrategy[Any]:
    if not isinstance(values, st.SearchStrategy):
        examples = list(values) if isinstance(values, Iterable) else []
        if not examples:
            raise InputError("values must be a Hypothesis strategy, or a list of examples")
        for index, example in enumerate(examples):
            for error in schema.iter_errors(example):
                raise InputError(f"{describe(error, f'values[{index}]')}, as input_schema asks")
        values = st.sampled_from(examples)
    return values.filter(schema.is_valid).map(lambda value: _comparable(value, "the value"))


def _validator(schema: Json, name: str) -> Draft7Validator:
    for error in embedded_schema_errors({"postconditions": [schema]}):
        raise InputError(name + error.removeprefix("postconditions[0]"))
    return validator_of(schema)


def _comparable(value: Any, role: str) -> Any:
    try:
        if _equal(value, deepcopy(value)):
            return value
    except TypeError:
        pass
    raise InputError(f"{role} {value!r} cannot be checked: it must equal a deep copy of itself")


def _equal(left: Any, right: Any) -> bool:
    """As JSON where both are that, and otherwise as Python does. NaN equals itself."""
    if repr(left) == repr(right):
        return True
    try:
        return same(left, right)
    except (TypeError, ValueError):
        return (left == right) is True
