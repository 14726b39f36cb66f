"""The semantics, against expectations that are written out."""

import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator

from helpers import graph, node
from joincheck import strategies
from joincheck.features import FEATURES
from joincheck_reference import Graph, Plan, Profile, interpreter, problems, state_hash, states
from joincheck_reference.paths import overlap, write
from joincheck_reference.schemas import GRAPH_SCHEMA, embedded_schema_errors
from joincheck_reference.states import Endings
from joincheck_reference.values import same

OPTIONAL = {"required": False}
DETACHED = {"required": False, "wait": False}


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [("a", "a", True), ("a", "a.b", True), ("a", "ab", False), ("a.b", "a.c", False)],
)
def test_overlap_goes_key_by_key(left, right, expected):
    assert overlap(left, right) is overlap(right, left) is expected


def test_a_write_makes_parents_and_leaves_shared_objects_alone():
    shared = {"kept": 1}
    state = {"a": shared, "b": 7}
    write(state, "a.new.deep", 2)
    write(state, "b.x", 3)
    assert state == {"a": {"kept": 1, "new": {"deep": 2}}, "b": {"x": 3}}
    assert shared == {"kept": 1}


def test_equality_and_hash_are_those_of_json():
    assert same({"a": [1]}, {"a": [1.0]})
    assert not same({"a": [1]}, {"a": [True]})
    canonical = '{"a":1,"b":"é"}'.encode()
    assert state_hash({"b": "é", "a": 1.0}) == hashlib.sha256(canonical).hexdigest()


def test_canonical_order_is_by_longest_chain_and_then_by_place():
    plan = Plan(graph(node("d", after="a c"), node("c", after="a"), node("b"), node("a")))
    assert [(each.id, plan.depth[each.id]) for each in plan.order] == [
        ("b", 0), ("a", 0), ("c", 1), ("d", 2),
    ]  # fmt: skip


def test_reducers_fold_onto_the_request_in_canonical_order():
    reducers = {"n": "append", "t": "union", "s": "sum", "m": "max"}
    plan = Plan(graph(node("b", "n t s m"), node("a", "n t s m"), reducers=reducers))
    results = {
        "a": {"n": ["a"], "t": ["z", "a"], "s": 2, "m": -2},
        "b": {"n": ["b"], "t": ["z"], "s": 3, "m": -5},
    }
    state = states.combined(plan, {"n": ["r"], "s": 10}, Endings(results, ()))
    assert state == {"n": ["r", "b", "a"], "t": ["a", "z"], "s": 15, "m": -2}


def test_inputs_are_the_reads_that_the_view_holds():
    plan = Plan(graph(node("a", "x.y"), node("s", "z"), node("b", after="a", reads=["x.y", "q"])))
    endings, reader = Endings({"a": {"x.y": None}, "s": {"z": 1}}, ()), plan.order[2]
    view = states.view(plan, {"r": 1}, endings, reader)
    assert view == {"r": 1, "x": {"y": None}}
    assert states.inputs(reader, view) == {"x.y": None}


@pytest.mark.parametrize(
    ("second", "succeeded", "failed", "fields", "expected"),
    [
        (node("b", "y"), "ab", "", {}, {"released"}),
        (node("b", "y"), "a", "", {}, set()),
        (node("b", "y"), "", "b", {}, {"blocked"}),
        (node("b", "y", **OPTIONAL), "a", "b", {}, {"released"}),
        (node("b", "y", **DETACHED), "a", "", {}, {"released"}),
        (node("b", "x"), "ab", "", {}, {"conflict"}),
        (node("b", "x.y"), "ab", "", {}, {"conflict"}),
        (node("b", "x", "a"), "ab", "", {}, {"released"}),
        (node("b", "x"), "ab", "", {"reducers": {"x": "sum"}}, {"released"}),
        (node("b", "x"), "a", "b", {}, {"blocked", "conflict"}),
        (node("b", "x", **OPTIONAL), "a", "b", {}, {"released", "conflict"}),
        (node("b", "x", **DETACHED), "ab", "", {}, {"released", "conflict"}),
        (node("b", "y"), "ab", "", {"postconditions": [True, {"maxProperties": 1}]}, {"invalid"}),
        (node("b", "x"), "ab", "", {"postconditions": [False]}, {"conflict"}),
        (
            node("b"),
            "ab",
            "",
            {"reducers": {"n": "append"}, "postconditions": [{"required": ["n"]}]},
            {"released", "invalid"},
        ),
    ],
)
def test_the_decision_table(second, succeeded, failed, fields, expected):
    plan = Plan(graph(node("a", "x"), second, **fields))
    results = {n.id: dict.fromkeys(n.writes, 1) for n in plan.order if n.id in succeeded}
    endings = Endings(results, set(failed))
    assert interpreter.allowed(plan, Profile.FAIL_CLOSED, {}, endings) == expected


def test_under_declaration_order_the_later_sibling_wins():
    plan = Plan(graph(node("b", "x"), node("a", "x")))
    endings = Endings({"a": {"x": "a"}, "b": {"x": "b"}}, ())
    assert interpreter.allowed(plan, Profile.DECLARATION_ORDER, {}, endings) == {"released"}
    assert states.combined(plan, {}, endings) == {"x": "a"}


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        ([node("a"), node("a")], "duplicate-id"),
        ([node("a", after="b")], "missing-dependency"),
        ([node("a", after="a")], "cycle"),
        ([node("a"), node("b", after="c"), node("c", after="b")], "cycle"),
        ([node("a", on_failure="continue_without_result")], "required-continues"),
        ([node("a", wait=False)], "required-detached"),
        ([node("a", on_failure="block", **OPTIONAL)], "optional-stops"),
        ([node("a", **DETACHED), node("b", after="a")], "detached-dependency"),
        ([node("a", "x.y"), node("b", reads=["x"])], "stale-read"),
    ],
)
def test_each_flaw_has_its_own_code(nodes, code):
    assert {each.code for each in problems(graph(*nodes))} == {code}


@given(strategies.graphs(FEATURES, max_nodes=4))
def test_a_graph_survives_json(generated):
    assert GRAPH_SCHEMA.accepts(generated.to_json())
    assert Graph.from_json(generated.to_json()) == generated


ODD_VALUES = [None, True, 0, -1, 1, 2.0, 1.5, 10**9, "", "a", "a.", ".a", "a..b", "a.\n", "block"]
ODD = st.sampled_from(ODD_VALUES)


@given(strategies.graphs(FEATURES, max_nodes=2), st.data())
def test_the_quick_and_the_explaining_validator_agree(generated, data):
    document = generated.to_json()
    for _ in range(4):
        record = data.draw(st.sampled_from([document, document["nodes"][0]]))
        key = data.draw(st.sampled_from([*sorted(record.keys() - {"nodes"}), "unknown"]))
        before = record.copy()
        names = st.sampled_from([each for each in ODD_VALUES if isinstance(each, str)])
        record[key] = data.draw(
            ODD | st.lists(ODD, max_size=2) | st.dictionaries(names, st.just("sum"))
        )
        assert GRAPH_SCHEMA.accepts(document) == Draft7Validator(GRAPH_SCHEMA.document).is_valid(
            document
        )
        record.clear()
        record.update(before)


@pytest.mark.parametrize(
    ("schema", "complaint"),
    [
        ({"type": "obj"}, "postconditions[0].type"),
        ({"properties": {"x": {"pattern": "("}}}, "regex"),
        ({"properties": {"x": {"$ref": "other.json"}}}, "not a place in this schema"),
        ({"$ref": "#"}, "leads back to itself"),
    ],
)
def test_unusable_postconditions_are_named(schema, complaint):
    assert complaint in next(embedded_schema_errors({"postconditions": [schema]}))
