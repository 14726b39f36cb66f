"""`check_reducer` passes the built-in reducers, and names what is wrong with faulty ones."""

import operator
from itertools import count
from random import Random

import pytest
from hypothesis import strategies as st

from joincheck import InputError, ReducerError, check_reducer
from joincheck_reference.reducers import REDUCERS

LISTS = st.lists(st.integers(), max_size=3)
OPERANDS = {
    "append": LISTS,
    "union": st.lists(st.text(max_size=2), max_size=3),
    "sum": st.integers(),
    "max": st.integers(),
    "any_veto": st.booleans(),
}


def breach(*arguments, **options):
    with pytest.raises(ReducerError) as caught:
        check_reducer(*arguments, **options)
    return caught.value


@pytest.mark.parametrize("name", REDUCERS)
def test_the_built_in_reducers_pass(name):
    fold, _, schema = REDUCERS[name]
    options = {"input_schema": schema, "output_schema": schema, "order_sensitive": name == "append"}
    check_reducer(lambda *pair: fold(list(pair)), OPERANDS[name], trials=50, **options)


def test_order_matters_unless_it_is_declared_to():
    error = breach(operator.add, [["a"], ["b"], ["c"]])
    assert str(error) == (
        "commutativity: [['a'], ['b']] folds to ['a', 'b'], but [['b'], ['a']] to ['b', 'a']. "
        "If that is meant, pass order_sensitive=True."
    )


def test_a_reducer_that_commutes_in_pairs_can_still_depend_on_order():
    error = breach(lambda left, right: (left + right) / 2, st.integers(0, 100))
    assert (error.law, sorted(error.values)) == ("commutativity", [0, 0, 1])
    assert breach(operator.add, [0.1, 0.2, 0.3]).law == "commutativity"


def test_true_is_not_one():
    assert breach(max, [1, True]).law == "commutativity"


def noisy():
    random = Random(0)
    return lambda left, right: random.sample(left + right, len(left + right))


def numbering():
    calls = count()
    return lambda left, right: [*left, *right, next(calls)]


def forgetting_repeats():
    seen = set()

    def fold(left, right):
        fresh = [item for item in right if item not in seen]
        seen.update(right)
        return left + fresh

    return fold


def sharing_a_buffer():
    buffer = []

    def fold(left, right):
        buffer[:] = left + right
        return buffer

    return fold


def draining(left, right):
    return left + [right.pop(0) for _ in range(len(right))]


@pytest.mark.parametrize(
    ("make", "laws"),
    [
        (noisy, {"determinism"}),
        (numbering, {"determinism"}),
        (forgetting_repeats, {"determinism", "purity"}),
        (sharing_a_buffer, {"purity"}),
        (lambda: operator.iadd, {"purity"}),
        (lambda: draining, {"purity"}),
        (lambda: lambda left, right: [*left, right[0]], {"totality"}),
    ],
)
def test_declaring_an_order_excuses_nothing_else(make, laws):
    error = breach(make(), LISTS, order_sensitive=True)
    assert error.law in laws
    assert len(error.values) <= 3


def test_a_change_to_an_argument_is_shown_and_reaches_none_of_the_callers_values():
    examples, initial = [[1]], []
    error = breach(operator.iadd, examples, initial=initial)
    assert str(error) == "purity: reducer([], [1]) changes its arguments to ([1], [1])"
    assert (examples, initial) == ([[1]], [])


def test_the_result_may_be_of_another_type_than_the_values():
    check_reducer(lambda seen, item: seen | {item}, st.text(), initial=frozenset(), trials=20)
    check_reducer(lambda total, _: total, [float("nan")], trials=5)


def test_schemas_bound_the_values_and_the_result():
    natural = {"type": "integer", "minimum": 0}
    check_reducer(operator.add, st.integers(), input_schema=natural, output_schema=natural)
    error = breach(operator.add, st.integers(0, 1), output_schema={"maximum": 1})
    assert str(error) == (
        "output-schema: [1, 1] folds to 2. result: 2 is greater than the maximum of 1"
    )


def test_the_same_seed_tries_the_same_values():
    def tried(seed):
        calls = []
        check_reducer(lambda *pair: calls.append(pair) or 0, st.integers(), trials=20, seed=seed)
        return calls

    assert tried(1) == tried(1) != tried(2)


@pytest.mark.parametrize(
    ("reducer", "values", "options", "complaint"),
    [
        ("sum", [1], {}, "must be a function"),
        (max, [], {}, "a list of examples"),
        (max, [1, "x"], {"input_schema": {"type": "integer"}}, r"values\[1\]: 'x' is not of type"),
        (max, st.integers(), {"input_schema": {"type": "string"}}, "gives nothing that meets"),
        (max, [1], {"output_schema": {"type": "int"}}, "output_schema.type"),
        (max, [object()], {}, "must equal a deep copy"),
    ],
)
def test_a_wrong_call_is_not_blamed_on_the_reducer(reducer, values, options, complaint):
    with pytest.raises(InputError, match=complaint):
        check_reducer(reducer, values, **options)
