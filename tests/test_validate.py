"""`joincheck validate` on graphs: every error, and none invented."""

import json
from copy import deepcopy

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import node
from joincheck import validate
from joincheck.files import schema_document
from sample_graphs import (
    EVERYTHING,
    REGISTRY,
    conflicts,
    graphs,
    has_an_order,
    reference_conflicts,
    reference_errors,
)


def found(*nodes, **fields):
    findings = validate({"nodes": list(nodes), **fields}).findings
    return sorted(" ".join((each.code, *each.nodes)) for each in findings)


def test_every_layer_is_reported_at_once():
    assert found(
        node("a", after="b", timeout_ms=1.5),
        node("b", after="a", priority=1),
        node("c", "x", retries="twice"),
        node("d", "x", timeout_ms=30_001),
        node("f", reads=["x", "..", "x"]),
        node("g", tool="other@1"),
        node("h", tool="t@1", reads=["in"]),
        node("i", "y y.z"),
        node("j", after="nobody"),
        registry=REGISTRY | {"caller": {"tools": [], "reads": None}},
        postconditions=[3, {"type": "thing"}],
        max_parallel=9,
    ) == [
        "ambiguous-write i",
        "bad-format f",
        "bad-schema",
        "conflict-exact c d",
        "cycle a",
        "cycle b",
        "missing-dependency j",
        "out-of-range",
        "out-of-range d",
        "repeated-entry f",
        "stale-read f",
        "ungranted-tool h",
        "unknown-field b",
        "unregistered-tool g",
        "wrong-type",
        "wrong-type a",
        "wrong-type c",
    ]


def places(value, place=()):
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*place, key)
            yield from places(each, (*place, key))


def changed(data, place, change):
    data = holder = deepcopy(data)
    for key in place[:-1]:
        holder = holder[key]
    change(holder, place[-1])
    return data


def test_one_slip_of_shape_anywhere_has_no_consequences():
    assert validate(EVERYTHING).findings == ()
    for place in places(EVERYTHING):
        if "postconditions" in place[:-2]:
            continue
        wrapped = changed(EVERYTHING, place, wrap)
        assert {each.layer for each in validate(wrapped).findings} == {"shape"}, place


def wrap(holder, key):
    """The value has the wrong type wherever it is, and still shows what was meant."""
    holder[key] = [[holder[key]]]


def test_a_misspelled_field_has_no_consequences():
    for place in places(EVERYTHING):
        if isinstance(place[-1], str) and not {"postconditions", "reducers"} & set(place[:-1]):
            if place[-1] == "t@1":
                continue
            data = changed(EVERYTHING, place, lambda at, key: at.update({key + "s": at.pop(key)}))
            codes = {each.code for each in validate(data).findings}
            assert "unknown-field" in codes
            assert codes <= {"unknown-field", "missing-field"}, place


JUNK = st.sampled_from([None, True, 0, 1.5, "", "a", "x", [], ["a", "a"], [[]], {}, {"id": 1}])


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(list(places(EVERYTHING))), JUNK), min_size=1, max_size=4))
def test_any_damage_gives_findings_that_can_be_written(damage):
    data = EVERYTHING
    for place, junk in sorted(damage, key=lambda each: -len(each[0])):
        data = changed(data, place, lambda at, key, junk=junk: at.__setitem__(key, junk))
    report = json.loads(json.dumps(validate(data).to_json()))
    jsonschema.validate(report, schema_document("validation")["properties"]["files"]["items"])


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ([node("a", "x"), node("b", "x", "aa")], ["missing-dependency b"]),
        ([node("a", "x"), node("a", "x")], ["duplicate-id a"]),
        ([node("a", "x", "b"), node("b", "x", "a")], ["cycle a", "cycle b"]),
        ([node("a", "x", "a"), node("b", "x")], ["conflict-exact a b", "cycle a"]),
        (
            [node("a", "x"), node("b", "x"), node("j", "x", "a bb", joins=["x"])],
            ["missing-dependency j"],
        ),
        (
            [node("a", after="gone"), node("b", "x", "a"), node("c", "x", "a")],
            ["conflict-exact b c", "missing-dependency a"],
        ),
    ],
)
def test_a_broken_edge_hides_only_the_conflicts_that_mending_it_could_end(nodes, expected):
    assert found(*nodes) == expected


def test_a_crossing_in_a_later_lap_is_reported_on_the_declared_node():
    nodes = node("a"), node("b"), node("c", after="a b"), node("d", after="b")
    loop = {"nodes": list("abcd"), "while": {"path": "go", "equals": True}, "max_laps": 2}
    assert found(*nodes, loops=[loop], branches=True) == [f"crossed-branches {n}" for n in "abcd"]


@settings(max_examples=300)
@given(graphs() | graphs(sound=False))
def test_it_finds_what_the_reference_defines(data):
    validation, errors = validate(data), reference_errors(data)
    ours = {(each.code, *each.nodes) for each in validation.errors}
    assert errors <= ours
    if has_an_order(errors):
        assert errors == {e for e in ours if not e[0].startswith(("conflict", "ambiguous"))}
        pairs = reference_conflicts(data)
        groups = [(each.code, each.path, set(each.nodes)) for each in conflicts(validation)]
        for code, path, pair in pairs:
            assert any(group[:2] == (code, path) and pair <= group[2] for group in groups)
        for code, path, names in groups:
            within = [each[2] for each in pairs if each[:2] == (code, path) and each[2] <= names]
            assert set().union(*within) == names
