"""The ways that `joincheck validate` suggests to end a conflict, and its notes on winners."""

from collections import Counter

import pytest
from hypothesis import given, settings

from helpers import node
from joincheck import validate
from sample_graphs import (
    conflicts,
    graphs,
    has_an_order,
    reference_conflicts,
    reference_errors,
    with_fix,
)


def test_each_suggestion_ends_its_conflict_and_breaks_nothing():
    kinds = Counter()

    @settings(max_examples=250)
    @given(graphs())
    def check(data):
        errors = reference_errors(data)
        for conflict in conflicts(validate(data)) if has_an_order(errors) else ():
            for fix in conflict.fixes:
                kinds[fix.kind] += 1
                fixed = with_fix(data, fix)
                assert not [e for e in validate(fixed).errors if e.layer == "shape"]
                assert reference_errors(fixed) <= errors
                assert not [
                    pair
                    for code, path, pair in reference_conflicts(fixed)
                    if (code, path) == (conflict.code, conflict.path) and pair & {*conflict.nodes}
                ]

    check()
    assert min(kinds[kind] for kind in ("dependency", "join", "reducer")) >= 10


DETACHED = {"wait": False, "required": False}


@pytest.mark.parametrize(
    ("nodes", "fields", "kinds"),
    [
        ([node("a", "x"), node("b", "x")], {}, "dependency join reducer"),
        ([node("a", "x"), node("b", "x.y")], {}, "dependency join"),
        ([node("a", "x"), node("b", deletes=["x"])], {}, "dependency"),
        ([node("a", "x", **DETACHED), node("b", "x")], {}, "dependency reducer"),
        ([node("a", "x", **DETACHED), node("b", "x", **DETACHED)], {}, "reducer"),
        ([node("a", "x"), node("b", "x")], {"exclusive_slots": True}, "reducer"),
        ([node("a", "x"), node("b", "x")], {"limits": {"nodes": 2}}, "dependency reducer"),
        ([node("a", "x"), node("b", "x"), node("c", "x.y", "a b")], {}, "dependency join"),
        ([node("a", "x", **DETACHED), node("b", "x.y", **DETACHED)], {}, ""),
    ],
)
def test_only_what_works_is_suggested(nodes, fields, kinds):
    [conflict] = conflicts(validate({"nodes": nodes, **fields}))
    assert [fix.kind for fix in conflict.fixes] == kinds.split()
    assert ("write different paths" in conflict.message) == (not kinds)


@pytest.mark.parametrize(
    ("nodes", "fields", "winner"),
    [
        ([node("b", "x"), node("a", "x")], {}, "'a' wins, as"),
        ([node("b", "x"), node("a", "x", **DETACHED)], {}, "'b' wins: detached"),
        ([node("a"), node("b", "x", "a"), node("c", "x")], {}, "'b' wins in canonical order"),
        ([node("a"), node("b", "x", "a"), node("c", "x")], {"branches": True}, "'c' wins, as"),
    ],
)
def test_under_declaration_order_a_conflict_is_a_note_on_the_winner(nodes, fields, winner):
    validation = validate({"nodes": nodes, **fields}, profile="declaration_order")
    [note] = validation.notes
    assert validation.valid
    assert winner in note.message
