"""Executors on threads and wall clocks."""

import asyncio
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import pytest

from controls.threaded import ThreadPool
from helpers import GATHER, case, node, not_passed, verdicts
from joincheck import check, replay
from joincheck.starters.starter import Starter
from joincheck.targets import resolve

TIMED = node("a", "x", timeout_ms=500)


class Untimed(ThreadPool):
    features = {"nested_paths", "reducers", "optional", "retries", "max_parallel"}


class GatherOnThreads(resolve(GATHER)):
    def run(self, state, world):
        def step(name):
            state.update(world.call(name, state))

        while ready := [name for name, needs in self.todo.items() if not needs & self.todo.keys()]:
            with ThreadPoolExecutor(len(ready)) as pool:
                steps = [pool.submit(step, name) for name in ready]
            if any(each.exception() for each in steps):
                return {"decision": "blocked", "state": state}
            self.todo = {name: needs for name, needs in self.todo.items() if name not in ready}
        return {"decision": "released", "state": state}


def test_a_correct_thread_pool_is_not_accused():
    report = check(Untimed, cases=10)
    assert (report.transport, report.failed) == ("real time", [])
    assert len(report.with_verdict("pass") + report.with_verdict("inconclusive")) == 17


def test_a_faulty_executor_fails_the_same_properties_on_threads():
    assert check(GatherOnThreads, cases=0).failed == check(GATHER, cases=0).failed


@pytest.mark.parametrize("answer", [{"act": "hang"}, {"delay_ms": 750}, {"delay_ms": 350}])
def test_wall_clock_timeouts_pass(answer):
    assert replay(case(TIMED, steps={"a": [answer]}), ThreadPool).failed == []


@pytest.mark.parametrize("answer", [{"act": "hang"}, {"delay_ms": 750}])
def test_an_ignored_timeout_fails(answer):
    class NoTimeouts(ThreadPool):
        def seconds(self, name):
            return None

    assert replay(case(TIMED, steps={"a": [answer]}), NoTimeouts).failed == ["attempts"]


def test_a_timer_too_coarse_for_shrunken_time_is_not_a_failure():
    class Coarse(ThreadPool):
        def seconds(self, name):
            return max(0.5, super().seconds(name) or 100)

    assert replay(case(TIMED, steps={"a": [{"delay_ms": 1000}]}), Coarse).failed == []


def test_a_stall_that_does_not_repeat_is_inconclusive():
    stalls = [0.02]

    class Stalls(Untimed):
        def run(self, request, world):
            result = super().run(request, world)
            if self.failed and stalls:
                threading.Timer(stalls.pop(), world.call, ["b", {}]).start()
            return result

    stopping = case(
        node("a", required=False), node("c"), node("b", after="a"), steps={"c": [{"act": "fail"}]}
    )
    assert verdicts(replay(stopping, Stalls))["quiescence"] == "inconclusive"


def test_an_executor_that_sleeps_on_its_decision_is_not_accused():
    class SlowToStop(Untimed):
        features = set()  # it has no limit on its workers

        def run(self, request, world):
            pool = ThreadPoolExecutor()
            first = next(as_completed([pool.submit(world.call, n, {}) for n in self.order]))
            pool.shutdown(wait=False)
            if not first.exception():
                return {"decision": "released", "state": first.result()}
            time.sleep(0.05)
            return {"decision": "blocked", "cause": first.exception().node}

    both_fail = case(node("a"), node("b"), steps={name: [{"act": "fail"}] for name in "ab"})
    assert verdicts(replay(both_fail, SlowToStop))["stable-cause"] == "pass"


def test_a_late_rewrite_from_a_timer_thread_is_seen():
    class Rewrites(Untimed):
        def run(self, request, world):
            result = super().run(request, world)
            threading.Timer(0.05, result["state"].clear).start()
            return result

    assert replay(case(node("a", "x")), Rewrites).failed == ["release-final"]


@pytest.mark.parametrize("hop", ["own pool", "sleeping thread", "socket"])
def test_an_async_executor_that_leaves_the_loop_moves_to_real_time(hop):
    class Hops(Starter):
        async def run(self, request, world):
            if hop == "socket":
                server = await asyncio.start_server(print, "127.0.0.1", 0)
                server.close()
            else:
                pool = ThreadPoolExecutor(1)
                job = pool.submit(time.sleep, 0.002 if hop == "own pool" else 0.02)
                await asyncio.wrap_future(job)
                pool.shutdown()
            return await super().run(request, world)

    report = check(Hops, cases=0)
    assert (report.transport, report.failed) == ("real time", [])
    assert "final-state" not in not_passed(report)


STUCK = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor

class Mine:
    features = set()
    def __init__(self, graph):
        self.node = graph["nodes"][0]["id"]
    def run(self, request, world):
        try:
            return {{"decision": "released", "state": request | world.call(self.node, {{}})}}
        except world.StepFailed:
            {on_failure}
"""


@pytest.mark.parametrize(
    ("on_failure", "status", "complaint"),
    [
        ("ThreadPoolExecutor().submit(threading.Event().wait).result()", 1, "deadlock"),
        ("while True: pass", 2, "kept a thread busy for 1 s"),
        ("sys.exit(0)", 2, "tried to end the process"),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="needs the kernel's thread states")
def test_a_stuck_thread_ends_in_a_message(cli, on_failure, status, complaint):
    Path("mine.py").write_text(STUCK.format(on_failure=on_failure))
    Path("case.json").write_text(
        '{"version": 1, "graph": {"nodes": [{"id": "a"}]}, "steps": {"a": [{"act": "fail"}]}}'
    )
    done = cli("replay", "case.json", "mine.py:Mine", "--patience", 1)
    assert done.returncode == status
    assert complaint in done.stdout
