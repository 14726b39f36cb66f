"""Graphs to validate, and what the reference and `validate` say of them."""

import re
from copy import deepcopy

from hypothesis import strategies as st

from helpers import node
from joincheck_reference import Graph, Plan, problems
from joincheck_reference.admission.shape import limit_problems

REGISTRY = {
    "tools": {"t@1": {"reads": ["in"], "placements": ["local"]}},
    "destinations": ["log"],
    "caller": {"tools": ["t@1"], "reads": ["in"]},
}
EVERYTHING = {
    "limits": {"timeout_ms": 60_000},
    "reducers": {"notes": "append"},
    "postconditions": [{"type": "object"}],
    "registry": REGISTRY,
    "hold": {"owner": "desk", "expires_ms": 1000},
    "groups": [{"id": "g", "nodes": ["a", "b"], "postconditions": [True]}],
    "loops": [{"nodes": ["p", "q"], "while": {"path": "go", "equals": True}, "max_laps": 2}],
    "nodes": [
        node("first", "seen", phase="input"),
        node("second", "seen", "first", phase="input"),
        node("a", "x notes", tool="t@1", reads=["in"], placement="local", destination="log"),
        node("b", "x.y notes", on_failure="hold", timeout_ms=60_000, reads=["seen"]),
        node("join", "x", "a b", joins=["x"]),
        node("p", "go"),
        node("q", "draft", when={"path": "in", "equals": 1}),
        node("after", "draft", "p"),
        node("soft", required=False, on_failure="continue_without_result", deletes=["old"]),
        node("log", phase="trace", wait=False, required=False),
    ],
}


PATHS = st.lists(st.sampled_from(["x", "x.a", "x.b", "x.a.k", "y"]), max_size=2, unique=True)


@st.composite
def graphs(draw, sound=True):
    """Dense in overlaps, and with each feature that bears on order."""
    names = [f"n{number}" for number in range(draw(st.integers(2, 6)))]

    def seldom(strategy, usual):
        return draw(strategy) if draw(st.integers(0, 5)) == 5 else usual

    nodes = []
    for index, name in enumerate(names):
        before = names[:index] if sound else [*names, "gone"]
        writes = draw(PATHS)
        detached = seldom(st.just({"wait": False, "required": False}), {})
        nodes.append(
            {
                "id": name if sound else seldom(st.sampled_from(names), name),
                "depends_on": [each for each in before if draw(st.integers(0, 3)) == 3],
                "writes": writes,
                "deletes": [path for path in seldom(PATHS, []) if path not in writes],
                "reads": seldom(PATHS, None),
                "joins": writes if draw(st.booleans()) and not detached else [],
                "phase": seldom(st.just("input"), "output"),
                **detached,
            }
        )
    members = st.lists(st.sampled_from(names), min_size=1, max_size=3, unique=True)
    loop = {"while": {"path": "go", "equals": True}, "max_laps": 2}
    return {
        "nodes": draw(st.permutations(nodes)),
        "reducers": seldom(st.just({"x.a": "append"}), {}),
        "loops": [loop | {"nodes": each} for each in seldom(st.tuples(members), ())],
        "branches": seldom(st.just(True), False),
        "exclusive_slots": seldom(st.just(True), False),
    }


def reference_conflicts(data):
    return {
        (
            "conflict-exact" if pair.outer_path == pair.inner_path else "conflict-nested",
            pair.outer_path,
            frozenset((pair.outer.step, pair.inner.step)),
        )
        for pair in Plan(Graph.from_json(data)).conflicts
    }


def reference_errors(data):
    whole = Graph.from_json(data)
    errors = (*problems(whole), *limit_problems(whole))
    return {(each.code, each.node and each.node.partition(" (lap")[0]) for each in errors}


def has_an_order(errors):
    structure = "duplicate|missing|cycle|phase|detached-dep|bad-loop|leaky|crossed"
    return not any(re.match(structure, code) for code, _ in errors)


def conflicts(validation):
    return [each for each in validation.findings if each.code.startswith("conflict")]


def with_fix(data, fix):
    data = deepcopy(data)
    data["reducers"] = data.get("reducers", {}) | fix.additions.get("reducers", {})
    for addition in fix.additions.get("nodes", ()):
        target = next((each for each in data["nodes"] if each["id"] == addition["id"]), None)
        if target is None:
            data["nodes"].append(addition)
            continue
        for field in addition.keys() - {"id"}:
            target[field] = target.get(field, []) + addition[field]
    return data
