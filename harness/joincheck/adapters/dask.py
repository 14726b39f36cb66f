"""Dask distributed, on a cluster of threads in this process.

Values travel on edges: each key reaches a task from its nearest writer. There is no shared state,
so there are no conflicts, and a stopped run has no state.

`Future.cancel` races with the scheduler's batched messages, which the harness cannot see. Verdicts
would differ from run to run, so `cancel` is not declared.
"""

import atexit
import logging
from functools import cache
from typing import Any
from uuid import uuid4

from dask.base import annotate
from dask.delayed import delayed
from distributed import Client

from joincheck import BlockingWorld, StepFailed
from joincheck.adapters.wiring import State
from joincheck_reference import Graph, Node, Plan

THREADS = 16
LOOPBACK = "127.0.0.1:0"

_worlds: dict[str, BlockingWorld] = {}
"""A task is pickled even within one process, so it carries a key into here."""


class Dask:
    package = "distributed"
    features = {"retries"}
    shared_state = False

    def __init__(self, graph: dict[str, Any]) -> None:
        self.plan = Plan(Graph.from_complete_json(graph))
        self.token = uuid4().hex  # Dask would merge tasks of different runs that look alike
        self.tasks: dict[str, Any] = {}

    def run(self, request: State, world: BlockingWorld) -> dict[str, Any]:
        _worlds[self.token] = world
        for node in self.plan.order:
            with annotate(retries=node.retries):
                self.tasks[node.id] = self._task(node.id, request, self.plan.ancestors(node))
        future = _client().compute(self._task(None, request, self.plan.order), optimize_graph=False)
        try:
            return {"decision": "released", "state": future.result()}
        except StepFailed as error:
            return {"decision": "blocked", "cause": error.node}
        finally:
            future.release()

    def _task(self, name: str | None, request: State, before: list[Node]) -> Any:
        wires = {key: index for index, node in enumerate(before) for key in node.writes}
        upstream = [self.tasks[node.id] for node in before]
        literals = delayed((self.token, name, request, wires), traverse=False)
        return delayed(_step, pure=False)(literals, *upstream)


def _step(literals: tuple[str, str | None, State, dict[str, int]], *upstream: State) -> State:
    token, name, request, wires = literals
    inputs = request | {key: upstream[index][key] for key, index in wires.items()}
    if name is not None:
        return _worlds[token].call(name, inputs)
    _worlds[token].release(inputs)
    return inputs


@cache
def _client() -> Any:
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
