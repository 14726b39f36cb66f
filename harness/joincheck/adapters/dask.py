"""Dask distributed, on a cluster of threads in this process.

Values travel on edges: each key reaches a task from its nearest writer. There is no shared state,
so there are no conflicts, and a stopped run has no state.

A map is a task that calls `Client.map` and `gather`, through `worker_client`. A graph holds its own
inputs, so what two runs share is the client and its cluster.

`Future.cancel` and `as_completed` race with the scheduler's batched messages, which the harness
cannot see. Verdicts would differ from run to run, so `cancel` and `streaming` are not declared.
"""

import atexit
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any
from uuid import uuid4

from dask import config
from dask.base import annotate
from dask.delayed import delayed
from distributed import Client, worker_client

from joincheck import BlockingWorld, StepFailed
from joincheck.adapters.wiring import State
from joincheck_reference import Graph, Node, Plan
from joincheck_reference.mapping import ITEM, item_name
from joincheck_reference.paths import read

Work = Callable[[State], State]

THREADS = 16
LOOPBACK = "127.0.0.1:0"
NO_SELF_MEASUREMENT = {  # which keeps waking an idle cluster, and takes a sixth of the time
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1h",
    "distributed.admin.tick.limit": "2h",
    "distributed.admin.system-monitor.interval": "1h",
}

_worlds: dict[str, BlockingWorld] = {}
"""A task is pickled even within one process, so it carries a key into here."""


class Dask:
    package = "distributed"
    slow = True
    features = {"retries", "map", "reuse", "overlap"}
    shared_state = False

    def __init__(self, graph: dict[str, Any]) -> None:
        self.maps = {node["id"]: node["map"] for node in graph["nodes"]}
        whole = [node | {"map": None} for node in graph["nodes"]]  # or the plan would list items
        self.plan = Plan(Graph.from_complete_json(graph | {"nodes": whole}))

    def run(self, request: State, world: BlockingWorld) -> dict[str, Any]:
        run = _Run(uuid4().hex, request)
        _worlds[run.token] = world
        for node in self.plan.order:
            work, before = self._work(run.token, node), self.plan.ancestors(node)
            with annotate(retries=0 if self.maps[node.id] else node.retries):
                run.tasks[node.id] = run.task(work, before)
        last = run.task(partial(_release, run.token), self.plan.order)
        future = _client().compute(last, optimize_graph=False)
        try:
            return {"decision": "released", "state": future.result()}
        except StepFailed as error:
            return {"decision": "blocked", "cause": error.node}
        finally:
            future.release()

    def _work(self, token: str, node: Node) -> Work:
        if mapping := self.maps[node.id]:
            return partial(_map, token, replace(node, map=mapping))
        return partial(_call, token, node.id)


@dataclass
class _Run:
    token: str
    request: State
    tasks: dict[str, Any] = field(default_factory=dict)

    def task(self, work: Work, before: list[Node]) -> Any:
        wires = {key: index for index, node in enumerate(before) for key in node.writes}
        literals = delayed((work, self.request, wires), traverse=False)
        # Dask would merge pure tasks that look alike.
        return delayed(_step, pure=False)(literals, *(self.tasks[node.id] for node in before))


def _step(literals: tuple[Work, State, dict[str, int]], *upstream: State) -> State:
    work, request, wires = literals
    return work(request | {key: upstream[index][key] for key, index in wires.items()})


def _call(token: str, name: str, inputs: State) -> State:
    return _worlds[token].call(name, inputs)


def _release(token: str, state: State) -> State:
    _worlds[token].release(state)
    return state


def _map(token: str, node: Node, inputs: State) -> State:
    def launch(client: Any, items: list[Any], index: tuple[int, ...]) -> Any:
        if len(index) + 1 < len(node.map["max_items"]):
            return [launch(client, each, (*index, number)) for number, each in enumerate(items)]
        names = [item_name(node.id, (*index, number)) for number in range(len(items))]
        given = [inputs | {ITEM: each} for each in items]
        return client.map(partial(_call, token), names, given, retries=node.retries, pure=False)

    with worker_client() as client:
        results = client.gather(launch(client, read(inputs, node.map["over"]), ()))
    return {key: _written(results, key) for key in node.writes}


def _written(results: Any, key: str) -> Any:
    return [_written(each, key) for each in results] if isinstance(results, list) else results[key]


@cache
def _client() -> Any:
    with config.set(NO_SELF_MEASUREMENT):
        client: Any = Client(  # type: ignore[no-untyped-call]
            processes=False,
            n_workers=1,
            threads_per_worker=THREADS,
            # Its status pages cannot be turned off, and would listen on every interface.
            dashboard_address=LOOPBACK,
            scheduler_kwargs={"dashboard": False},
            worker_dashboard_address=LOOPBACK,
            silence_logs=logging.CRITICAL,
            set_as_default=False,
        )
    atexit.register(client.shutdown)
    return client
