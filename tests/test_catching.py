"""Each property catches its fault, with a small counterexample that replays."""

import asyncio
import itertools

import pytest

from helpers import GATHER, size
from joincheck import check, replay
from joincheck.case import Answer, Case
from joincheck.pages import report_page
from joincheck.properties import PROPERTIES
from joincheck.reports.terminal import failure_lines, plain
from joincheck.shrinking import shrink
from joincheck_mutants.named import NAMED
from joincheck_reference import Graph, Node
from joincheck_reference.executor.core import CoreExecutor

BY_NAME = {each.__name__: each for each in NAMED}
FIRST_FOR = {each.breaks: each for each in reversed(NAMED)}


@pytest.mark.parametrize("name", PROPERTIES)
def test_each_property_catches_a_fault_on_the_directed_cases(name, tmp_path):
    mutant = FIRST_FOR[name]
    report = check(mutant, cases=0, only=name, save_to=tmp_path)
    assert name in report.failed
    assert size(report, name) <= 3
    found = report.properties[name].counterexample
    assert found.deterministic
    assert f'id="{name}"' in report_page(report)
    assert replay(found.file, mutant).failed == [name]
    sound = "reference" if mutant.profile == "fail_closed" else "reference-ordered"
    assert replay(found.file, sound).conforms


@pytest.mark.parametrize(
    "mutant",
    [
        *(
            "FoldsByName",
            "DropsFalsyWrites",
            "KeepsOnlyANodesFirstWrite",
            "NoTimeouts",
            "FailsOpen",
        ),
        *("SharesInputsWithTheState", "TrustsWaitFor", "WaitsForDetachedNodes", "NoSlotCheck"),
        *("JoinFiresOncePerEdge", "PassesTheWholeView", "NoCycleCheck", "MaxStartsAtZero"),
    ],
)
def test_one_root_cause_fails_one_property(mutant):
    assert check(BY_NAME[mutant], cases=25).failed == [BY_NAME[mutant].breaks]


@pytest.mark.parametrize(
    "names",
    [
        ("FoldsByName", "SharesInputsWithTheState", "NoSlotCheck", "NoTimeouts", "ReleasesTwice"),
        ("DropsFalsyWrites", "SkipsFalsyReads", "KeepsWhatAFailedAttemptWrote", "NeverRetries"),
        ("WaitsOnlyForRequiredNodes", "NoTimeouts", "CommitsNodeByNode", "LeavesSiblingsRunning"),
        ("TimeoutEscapes", "WaitsForDetachedNodes", "SeesOnlyTheRequest", "IgnoresPostconditions"),
        ("JoinGetsOnlyTheLastValue", "SharesInputsWithTheState", "NoSlotCheck"),
        ("DeletionsAreLostInTheMerge", "SharesInputsWithTheState", "DropsFalsyWrites"),
        ("GroupsPassIfTheirMembersDo", "NoTimeouts", "WaitsOnlyForRequiredNodes"),
        ("AbandonsStepsInFlight", "AStoppedRunIsComposed", "BillsOnlyWhatSucceeded", "FoldsByName"),
    ],
)
def test_independent_faults_do_not_hide_each_other(names):
    faults = tuple(BY_NAME[name] for name in names)
    features = set().union(*(each.features for each in faults))
    report = check(type("Combined", faults, {"features": features}), cases=10)
    assert set(report.failed) >= {each.breaks for each in faults}


def test_a_failure_that_was_not_selected_is_still_named():
    report = check(BY_NAME["FoldsByName"], cases=0, only=["final-state"])
    assert (report.failed, report.other_failures) == ([], ("reducer-order",))


def test_a_stable_hash_counterexample_shows_two_orders_and_two_hashes():
    first, second = check(GATHER, cases=0).properties["stable-hash"].counterexample.runs
    assert (first.order, second.order) == ("a, then b", "b, then a")
    assert (first.state, second.state) == ({"summary": "b1"}, {"summary": "a1"})
    assert first.hash != second.hash


def test_a_race_within_one_instant_is_found_with_simultaneous_completions():
    found = check(BY_NAME["ReadAwaitWrite"], cases=0).properties["final-state"].counterexample
    assert [len(move) for move in found.saved.schedules[0].moves] == [2]


def test_a_failure_that_does_not_repeat_is_called_nondeterminism():
    runs = itertools.count()

    class Flaky(CoreExecutor):
        def combine(self):
            return super().combine() | ({"stray": 1} if next(runs) % 50 == 5 else {})

    assert not check(Flaky, cases=0).properties["final-state"].counterexample.deterministic


def test_iterating_over_a_set_of_tasks_is_caught_and_replays():
    class MergesInSetOrder:
        features, profile = set(), "declaration_order"

        def __init__(self, graph):
            self.names = [node["id"] for node in graph["nodes"]]

        async def run(self, request, world):
            tasks = [asyncio.create_task(world.call(name, {})) for name in self.names]
            done, _ = await asyncio.wait(tasks)
            if [task for task in done if task.exception()]:
                return {"decision": "blocked"}
            writes = {path: value for task in done for path, value in task.result().items()}
            return {"decision": "released", "state": request | writes}

    fixed = {"nodes": [{"id": name, "writes": ["x"]} for name in "abc"]}
    report = check(MergesInSetOrder, graph=fixed, cases=5)
    assert report.properties["stable-hash"].counterexample.deterministic


def test_a_failure_on_a_large_graph_is_told_in_few_lines():
    class ForgetsAFailure(CoreExecutor):
        features = set()

        async def run(self, request, world):
            return {**await super().run(request, world), "cause": "n0"}

    graph = {"nodes": [{"id": f"n{i}", "writes": [f"k{i}"]} for i in range(60)]}
    report = check(ForgetsAFailure, graph=graph, cases=8, orders=2)
    [name] = report.failed
    lines = plain(failure_lines(report, name)).splitlines()
    assert [line.split()[0] for line in lines[1:3]] == ["graph", "step"]
    assert (len(lines), max(map(len, lines)) < 250) == (4, True)


def test_the_scripts_of_a_large_graph_shrink_in_few_tries():
    names, tries = [f"n{i}" for i in range(200)], itertools.count()
    graph, slow = Graph(tuple(map(Node, names))), (Answer({}, delay_ms=5),)

    def fails(case):
        next(tries)
        return case.steps["n77"] == slow and "n123" in case.request

    start = Case(graph, dict.fromkeys(names, 1), dict.fromkeys(names, slow))
    small = shrink(start, fails, keep_graph=True)
    assert [name for name in names if small.steps[name] == slow] == ["n77"]
    assert (small.request, next(tries) < 80) == ({"n123": 1}, True)
