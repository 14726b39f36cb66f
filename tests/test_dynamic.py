"""The features of docs/dynamic.md: their rules, their transports, their forms and their twins."""

import asyncio
import threading
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings

from helpers import case, graph, node, sample, served
from joincheck import AdapterError, InputError, check, replay, strategies, validate
from joincheck.case import Event
from joincheck.features import DYNAMIC, FEATURES, features_used
from joincheck.starters.starter import Starter
from joincheck_reference import Plan, ReferenceExecutor, problems

MAP = {"over": "items", "max_items": [3]}
RACE = node("a"), node("b"), node("j", after="a b", any_join=True)


def inside(*members, name="s"):
    return {"id": name, "nodes": list(members)}


MISUSES = [
    ("mixed-roles", [node("a", map=MAP, stream="chunk")], {}),
    ("mixed-roles", [node("a", required=False), node("h", after="a", handler=True)], {}),
    ("unsound-handler", [node("h", handler=True)], {}),
    ("unsound-handler", [node("a"), node("h", "", "a", handler=True), node("b", "", "h")], {}),
    ("unsound-race", [node("a", "x"), *RACE[1:]], {}),
    ("unsound-race", [*RACE, node("c", after="a")], {}),
    ("unsound-race", RACE, {"subgraphs": [inside("a", "b")]}),
    ("unsound-pause", [node("a", asks=1, timeout_ms=500)], {}),
    ("bad-subgraph-member", [node("a")], {"subgraphs": [inside("a", "gone")]}),
    (
        "leaky-subgraph",
        [node("a"), node("b"), node("c", "", "a")],
        {"subgraphs": [inside("a", "b")]},
    ),
    ("reserved-id", [node("a", map=MAP), node("a[0]")], {}),
]


@pytest.mark.parametrize(("code", "nodes", "fields"), MISUSES)
def test_a_misuse_is_named_by_validate_and_refused_in_a_case(code, nodes, fields):
    assert {each.code for each in problems(graph(*nodes, **fields))} == {code}
    assert {each.code for each in validate({"nodes": list(nodes), **fields}).errors} == {code}
    with pytest.raises(InputError):
        case(*nodes, **fields, request={"items": []})


@pytest.mark.parametrize(
    "fields",
    [{"map": {"over": "items"}}, {"map": {"max_items": [0], "over": "x"}}, {"handler": "yes"}],
)
def test_validate_copes_with_ill_shaped_fields(fields):
    nodes = [node("a", "x", **fields), node("h", "x", "a gone", handler=True), *RACE[1:]]
    errors = validate({"nodes": nodes, "subgraphs": [{"id": "s"}, {"nodes": ["a"]}]}).errors
    assert "missing-dependency" in {each.code for each in errors}


@settings(max_examples=60)
@given(strategies.graphs(DYNAMIC | {"loops", "projection", "reducers"}, max_nodes=6))
def test_validate_agrees_with_the_reference(generated):
    codes = {each.code for each in validate(generated.to_json()).errors}
    assert codes == ({"conflict-exact"} if Plan(generated).conflicts else set())


@pytest.mark.parametrize("items", [None, "text", [1, 2, 3, 4]])
def test_a_map_needs_a_list_within_its_bound(items):
    with pytest.raises(InputError, match="must hold a list within"):
        case(node("m", "y", map=MAP), request={"items": items})


def test_parts_and_handlers_keep_their_nodes_place():
    nodes = node("a", asks=2), node("m", map=MAP), node("b"), node("h", after="a", handler=True)
    plan = Plan(graph(*nodes, node("c", after="a")))
    order = "a?1 a?2 a h m[0] m[1] m[2] m b c"
    assert [each.id for each in plan.order] == order.split()
    assert [name for name, depth in plan.depth.items() if depth] == ["c"]


def test_every_two_features_that_may_meet_do():
    met = set()
    for each in sample(strategies.cases(FEATURES), 0, range(500)):
        met.update(combinations(sorted(features_used(each)), 2))
    wanted = combinations(sorted(DYNAMIC | {"retries", "max_parallel", "reducers"}), 2)
    assert [pair for pair in wanted if pair not in met] == []


def test_a_users_own_graph_may_use_them():
    nodes = [
        node("list", "items", stream="chunk"),
        node("m", "results", "list", map=MAP, asks=1),
        node("send", "sent", "m", retries=1),
        node("undo", "sent", "send", handler=True),
    ]
    report = check("reference", graph={"nodes": nodes}, cases=10)
    assert report.conforms
    assert {"map-order", "pause-answer", "stream-result"} <= set(report.with_verdict("pass"))


class Dynamic(ReferenceExecutor):
    features = DYNAMIC | {"status"}
    forms = {"map": ["usual", "other"]}
    apart = [{"map", "pause"}]


def test_a_subprocess_gives_the_same_report():
    here, there = (check(each, cases=20) for each in (Dynamic, served(f"{__file__}:Dynamic")))
    assert here.conforms
    assert here.properties == there.properties


class KeepsState:
    """Runs a chain on the calling thread, with its state on the instance."""

    features = {"reuse", "overlap"}

    def __init__(self, graph):
        self.nodes, self.shared = graph["nodes"], {}

    def state(self):
        return self.shared

    def run(self, request, world):
        state = self.state()
        for each in self.nodes:
            state.update(world.call(each["id"], dict(state)))
        return {"decision": "released", "state": dict(state)}


class KeepsStateByThread(KeepsState):
    def state(self):
        return self.shared.setdefault(threading.get_ident(), {})


@pytest.mark.parametrize(
    ("executor", "event", "failed"),
    [
        (KeepsState, Event.BESIDE_ANOTHER_RUN, ["run-isolation"]),
        (KeepsStateByThread, Event.BESIDE_ANOTHER_RUN, []),
        (KeepsStateByThread, Event.AFTER_ANOTHER_RUN, ["run-isolation"]),
    ],
)
def test_reuse_on_threads(executor, event, failed):
    assert replay(replace(case(node("a", "x")), events=(event,)), executor).failed == failed


def test_a_fault_in_one_form_is_found_and_names_it(tmp_path):
    class Reverses(Dynamic):
        features = {"map"}

        def collect(self, node):
            step = -1 if self.graph.forms["map"] == "other" else 1
            return {path: value[::step] for path, value in super().collect(node).items()}

    found = (
        check(Reverses, cases=30, directed=False, save_to=tmp_path)
        .properties["map-order"]
        .counterexample
    )
    assert found.saved.case.graph.forms == {"map": "other"}
    assert replay(found.file, "reference").conforms


def test_features_that_are_kept_apart_never_meet():
    class Refuses(Dynamic):
        features = {"map", "pause"}

        def prepare(self):
            super().prepare()
            assert not (
                any(n.map for n in self.graph.nodes) and any(n.asks for n in self.graph.nodes)
            )

    assert check(Refuses, cases=40).conforms


@pytest.mark.parametrize(
    ("attributes", "complaint"),
    [
        ({"features": {"reload"}}, "needs 'pause' too"),
        ({"forms": {"map": ["send"]}}, "for features that it declares"),
        ({"forms": {"graph": "edges"}}, "forms must list names"),
        ({"apart": {"map", "loops"}}, "a list of sets"),
    ],
)
def test_a_wrong_declaration_is_named(attributes, complaint):
    with pytest.raises(AdapterError, match=complaint):
        check(type("Mine", (Starter,), attributes))


def test_a_twin_shows_a_fault_that_a_known_one_would_hide():
    class WrongTwice(ReferenceExecutor):
        features = {"subgraphs"}

        def combine(self):
            return super().combine() | {"stray": len(self.graph.subgraphs)}

    report = check(WrongTwice, cases=20)
    assert report.failed == ["final-state", "subgraph-result"]
    assert "but inlined it released" in report.properties["subgraph-result"].counterexample.message


def test_a_pause_may_cancel_a_sibling_and_call_it_again():
    class Interrupts(ReferenceExecutor):
        features = {"pause"}

        async def call(self, node):
            if node.id == "b":
                first = asyncio.create_task(super().call(node))
                await asyncio.sleep(0)
                first.cancel()
                await self.tasks["a?1"]
            return await super().call(node)

    assert replay(case(node("a", "x", asks=1), node("b", "y")), Interrupts).conforms
