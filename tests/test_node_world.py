"""The methods of `world` that further features use, through the Node helper."""

import json
import shutil
from pathlib import Path

import pytest

import joincheck
from helpers import node

pytestmark = pytest.mark.skipif(shutil.which("node") is None, reason="needs node")

EXECUTORS = Path(__file__).parent / "node" / "further-executors.mjs"
DYNAMIC = EXECUTORS.with_name("dynamic-executors.mjs")
A, B = node("a", "x"), node("b", "y", after="a")
FAILS = {"a": [{"act": "fail"}]}


def chain(first=A, graph=(), **script):
    return {"version": 1, "graph": {"id": "chain", "nodes": [first, B], **dict(graph)}, **script}


HOLD = {"hold": {"owner": "desk", "expires_ms": 5000}}
MINE = {"whose": "mine"}
CASES = {
    "plain": chain(),
    "cancelled": chain(events=["cancel"]),
    "cancelled-alone": chain(graph={"nodes": [A]}, events=["cancel"]),
    "stubborn": chain(events=["cancel"], steps={"a": [{"ignores_cancel": True}]}),
    "redelivered": chain(steps={"a": [{"again": {"x": "again"}}]}),
    "revoked": chain(graph={"policy": "p1"}, events=["revoke"]),
    "revoked-first": chain(graph={"policy": "p1"}, events=["revoke-before-dispatch"]),
    "republished": chain(graph={"policy": "p1"}, events=["republish"]),
    "unaffordable": chain(graph={"budget": 1}),
    "half-spent": chain(graph={"budget": 2}, steps=FAILS),
    "held": chain(A | {"on_failure": "hold"}, HOLD, steps=FAILS, events=["resolve"]),
    "durable": chain(graph={"durable": True}),
    "checked": chain(A | {"phase": "input"}),
    "unregistered": chain(A | {"tool": "unknown@1"}),
    "streamed": chain(graph={"nodes": [A | {"stream": "chunk"}, B | {"stream": "check"}]}),
    "second": chain(request=MINE, events=["after-another-run"]),
    "after-failure": chain(
        events=["after-another-run"], steps={"b": [{"act": "fail", "only": "other"}, {}]}
    ),
    "overlapping": chain(request=MINE, events=["beside-another-run"]),
}


@pytest.fixture
def judge(tmp_path):
    def judge(executor, case, module=EXECUTORS):
        file = tmp_path / "case.json"
        file.write_text(json.dumps(CASES[case]))
        return joincheck.replay(file, f"{module}:{executor}")

    return judge


@pytest.mark.parametrize(
    ("case", "name", "correct", "faulty"),
    [
        ("cancelled", "cancellation", "Cancels", "IgnoresTheCaller"),
        ("redelivered", "redelivery", "DropsRedeliveries", "AppliesRedeliveries"),
        ("revoked", "revocation", "Authorizes", "AuthorizesOnce"),
        ("revoked-first", "revocation", "Authorizes", "NeverRefuses"),
        ("republished", "pinned-revision", "Authorizes", "WantsTheLatest"),
        ("unaffordable", "budget", "Pays", "Overspends"),
        ("half-spent", "reconciliation", "Pays", "BillsForAll"),
        ("held", "hold", "Holds", "IgnoresTheOwner"),
        ("durable", "restart-result", "Restarts", "SavesNothing"),
        ("durable", "restart-release", "Restarts", "ReleasesWithoutAKey"),
        ("checked", "phase-gate", "OpensTheInput", "SkipsTheInput"),
        ("stubborn", "late-results", "Accounts", "DropsLateResults"),
        ("stubborn", "cancel-final", "Accounts", "AmendsItsReceipt"),
        ("plain", "release-trace", "Accounts", "MisstatesItsReason"),
        ("unregistered", "admission-errors", "NamesItsErrors", "BlamesTheGraph"),
    ],
)
def test_a_correct_use_passes_and_a_faulty_one_is_caught(judge, case, name, correct, faulty):
    report = judge(correct, case)
    assert report.failed == []
    assert name in report.with_verdict(joincheck.Verdict.PASS)
    assert judge(faulty, case).failed == [name]


def test_an_exception_in_a_callback_has_escaped_from_the_run(judge):
    assert "termination" in judge("ThrowsInACallback", "cancelled-alone").failed


def test_errors_receipt_and_trace_are_read_only_if_a_feature_calls_for_them(judge):
    assert judge("ReturnsExtras", "plain").failed == []
    with pytest.raises(joincheck.AdapterError, match="must be JSON, but receipt is Map"):
        judge("ReturnsAMapAsItsReceipt", "plain")


@pytest.mark.parametrize(
    ("case", "name", "correct", "faulty"),
    [
        ("streamed", "stream-gate", "Streams", "StreamsAtOnce"),
        ("streamed", "stream-result", "Streams", "StreamsTheWholeState"),
        ("plain", "stored-status", "StoresItsStatus", "ReopensItsStatusLater"),
        ("second", "run-isolation", "Reusable", "KeepsItsState"),
        ("after-failure", "failure-isolation", "Reusable", "KeepsFailedWrites"),
        ("overlapping", "run-isolation", "Reusable", "HasOneStateAtATime"),
    ],
)
def test_a_dynamic_feature_passes_and_its_fault_is_caught(judge, case, name, correct, faulty):
    report = judge(correct, case, DYNAMIC)
    assert report.failed == []
    assert name in report.with_verdict(joincheck.Verdict.PASS)
    assert judge(faulty, case, DYNAMIC).failed == [name]


def test_runs_overlap_only_if_the_case_says_so(judge):
    assert judge("HasOneStateAtATime", "second", DYNAMIC).failed == []


@pytest.mark.parametrize("case", ["second", "overlapping"])
def test_an_exception_from_the_other_run_is_a_crash(judge, case):
    assert judge("ThrowsInTheOtherRun", case, DYNAMIC).failed == ["run-isolation"]


def test_each_form_is_tried():
    report = joincheck.check(f"{DYNAMIC}:HasAFaultyForm", cases=0, only=["stream-gate"])
    assert report.failed == ["stream-gate"]
    example = report.to_json()["properties"]["stream-gate"]["counterexample"]
    assert example["graph"]["forms"] == {"streaming": "eager"}


def test_features_that_are_apart_are_not_combined(tmp_path):
    file = tmp_path / "case.json"
    file.write_text(json.dumps(CASES["streamed"] | {"events": ["after-another-run"]}))
    with pytest.raises(joincheck.InputError, match="keeps apart"):
        joincheck.check(f"{DYNAMIC}:StreamsOnlyWhenNew", cases=0, directed=False, corpus=file)
