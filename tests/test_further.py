"""The further features on each transport, on a user's graph, and in careless hands."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import node, served, verdicts
from joincheck import AdapterError, InputError, check, replay
from joincheck.casefile import parse_case
from joincheck.corpus import DIRECTED
from joincheck_mutants.named import NAMED
from joincheck_reference import ReferenceExecutor

BY_NAME = {each.__name__: each for each in NAMED}
FAULTS = [
    ("OnlyMarksTheRunAsCancelled", "cancel-chain"),
    ("AsksOncePerRun", "authority-revoked-in-a-chain"),
    ("TheLastCompletionWins", "redelivery-other-values"),
    ("SavesNothing", "restart-chain"),
    ("BillsOnlyWhatSucceeded", "budget-cancelled-work"),
    ("ApprovalReleasesTheRun", "hold-resolved"),
    ("CallsTheProviderAlongsideTheChecks", "phases-check-then-answer"),
    ("AStoppedRunIsComposed", "failure-beside-a-sibling"),
]


def in_real_time(executor):
    return type(executor.__name__, (executor,), {"real_time": True})


def as_a_child(executor):
    return served(f"{executor.__module__}:{executor.__name__}")


@pytest.mark.parametrize("transport", [in_real_time, as_a_child])
@pytest.mark.parametrize(("fault", "name"), FAULTS)
def test_each_transport_carries_signals_notes_and_restarts(transport, fault, name):
    mutant, file = BY_NAME[fault], DIRECTED / f"{name}.json"
    assert mutant.breaks in replay(file, transport(mutant)).failed
    sound = replay(file, transport(ReferenceExecutor))
    assert (sound.failed, verdicts(sound)[mutant.breaks]) == ([], "pass")


class OnThreads:
    """Runs the nodes one by one on a worker, as far as its caller and its budget let it."""

    features = {"cancel", "budget", "restart"}

    def __init__(self, graph):
        self.graph = graph

    def run(self, request, world):
        cancelled, state = threading.Event(), dict(request)
        world.on_cancel(cancelled.set)
        costs = [each["cost"] for each in self.graph["nodes"]]
        if self.graph["budget"] is not None and sum(costs) > self.graph["budget"]:
            return {"decision": "blocked"}
        world.reserve(sum(costs))
        done = 0
        with ThreadPoolExecutor(1) as worker:
            for each in self.graph["nodes"]:
                if cancelled.is_set():
                    break
                writes = world.saved.get(each["id"])
                if writes is None:
                    writes = worker.submit(world.call, each["id"], dict(state)).result()
                    world.save(each["id"], writes)
                state, done = state | writes, done + 1
        world.reconcile(sum(costs[:done]), sum(costs[done:]))
        if cancelled.is_set():
            return {"decision": "cancelled"}
        world.release(state, key="once")
        return {"decision": "released", "state": state}


@pytest.mark.parametrize(
    ("name", "exercised"),
    [
        ("cancel-chain", "cancellation"),
        ("budget-exact", "reconciliation"),
        ("restart-chain", "restart-release"),
    ],
)
def test_a_blocking_executor_has_the_same_world(name, exercised):
    report = replay(DIRECTED / f"{name}.json", OnThreads)
    assert (report.failed, verdicts(report)[exercised]) == ([], "pass")


def test_an_executor_gets_only_the_fields_of_its_features():
    seen = []

    class Budgeted(ReferenceExecutor):
        features = {"budget"}

        def __init__(self, graph):
            seen.append(graph)
            super().__init__(graph)

    replay(DIRECTED / "order-one-step.json", Budgeted)
    graph, [first] = seen[0], seen[0]["nodes"]
    assert (graph["budget"], first["cost"]) == (None, 1)
    assert not {"deadline_ms", "limits", "phase", "when"} & {*graph, *first}


def test_a_users_graph_meets_the_events_of_its_features_and_of_the_executors():
    loop = {"nodes": ["critic"], "while": {"path": "veto", "equals": True}, "max_laps": 2}
    nodes = [
        node("critic", "veto"),
        node("publish", "url", "critic", when={"path": "channel", "equals": "web"}),
    ]
    report = check("reference", graph={"nodes": nodes, "loops": [loop], "policy": "p3"}, cases=60)
    for name in ("loop-bound", "conditions", "revocation", "cancellation", "redelivery"):
        assert verdicts(report)[name] == "pass"
    assert report.conforms


def test_a_users_graph_is_not_refused_for_passing_the_preview_limits():
    chain = [node(f"n{i}", after=f"n{i - 1}" * bool(i), timeout_ms=60_000) for i in range(33)]
    assert verdicts(check("reference", graph={"nodes": chain}, cases=0))["final-state"] == "pass"


@pytest.mark.parametrize(
    ("misuse", "complaint"),
    [
        (lambda world: world.reserve("3"), "'units' given to world.reserve must be an integer"),
        (lambda world: world.save("k", {1, 2}), "what world.save was given must be JSON"),
        (lambda world: world.release({}, boundary="output").send(None), 'is "input" or "final"'),
    ],
)
def test_a_misused_world_is_a_broken_adapter(misuse, complaint):
    class Careless(ReferenceExecutor):
        def prepare(self):
            misuse(self.world)

    with pytest.raises(AdapterError, match=complaint):
        check(Careless, cases=0)


def test_an_async_callback_is_a_broken_adapter_and_not_a_lost_cancellation():
    class Awaits(ReferenceExecutor):
        async def cancelled(self):
            super().cancelled()

    with pytest.raises(AdapterError, match="must not be `async`"):
        replay(DIRECTED / "cancel-chain.json", Awaits)


ROUTED = node("c", when={"path": "x", "equals": 1})


@pytest.mark.parametrize(
    ("graph", "fields", "complaint"),
    [
        ({"nodes": [node("a", retries=1)], "durable": True}, {}, "not judged together"),
        ({"nodes": [node("a")]}, {"events": ["revoke"]}, "the graph pins none"),
        ({"nodes": [node("a")]}, {"damage": [{"field": "id", "value": "g"}]}, "well-shaped"),
        ({"nodes": [node("a")]}, {"damage": [{"node": "b", "field": "x"}]}, "no node 'b'"),
        ({"nodes": [node("a", "x"), node("b", "x"), ROUTED]}, {}, "depends on a conflict"),
        ({"nodes": [node("a", "x", deletes=["x"])]}, {}, "which overlap"),
    ],
)
def test_a_case_on_which_correct_executors_could_differ_is_refused(graph, fields, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_case({"version": 1, "graph": graph} | fields, "case")
