"""Haystack's `Pipeline.run_async`.

Surface: none. Values travel on edges, and a stopped run has no result.

Each key is wired from its nearest writers to the steps that read or replace it, and to the
release. Haystack's refusal of two senders to one input is the `conflict`. It can concatenate
lists, but has no other reducer, so `reducers` is not declared.
"""

import asyncio
import json
import os
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import networkx as nx

from joincheck import StepFailed, World
from joincheck.adapters.cancelling import cancellable
from joincheck.adapters.wiring import State, definition_of, identifier, original

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "false"  # read on import

from haystack import Pipeline, component
from haystack.core.errors import PipelineConnectError, PipelineRuntimeError
from haystack.telemetry import _telemetry

_telemetry.telemetry = None  # in case Haystack had been imported already

RELEASE = ""  # no node has this id
WORLD: ContextVar[World] = ContextVar("world")


class Haystack:
    package = "haystack-ai"
    features = {"max_parallel", "projection", "cancel", "unwired"}

    def __init__(self, graph: dict[str, Any]) -> None:
        self.definition = definition_of(graph)
        self.limit = graph["max_parallel"] or len(graph["nodes"])  # 4 by default

    async def run(self, request: State, world: World) -> dict[str, Any]:
        WORLD.set(world)
        try:
            pipeline, requested = _compile(self.definition, tuple(request))
        except PipelineConnectError as error:
            if "cannot accept multiple inputs" not in str(error):
                raise
            return {"decision": "conflict"}
        except ValueError as error:
            if "not found in the pipeline" not in str(error):
                raise
            return {"decision": "invalid"}
        data = {
            name: {identifier(key): request[key] for key in keys}
            for name, keys in requested.items()
        }
        try:
            outputs = await cancellable(
                pipeline.run_async(data, concurrency_limit=self.limit), world
            )
        except asyncio.CancelledError:
            return {"decision": "cancelled"}
        except PipelineRuntimeError as error:
            if not isinstance(error.__cause__, StepFailed):
                raise
            return {"decision": "blocked", "cause": error.__cause__.node}
        return {"decision": "released", "state": outputs[identifier(RELEASE)]["done"]}


@lru_cache(maxsize=1)
def _compile(definition: str, given: tuple[str, ...]) -> tuple[Pipeline, dict[str, list[str]]]:
    """With the keys that each component takes from the request."""
    graph = json.loads(definition)
    nodes, keys = graph["nodes"], graph["state_keys"]
    everything = [node["id"] for node in nodes]
    nodes.append({"id": RELEASE, "depends_on": everything, "reads": None, "writes": []})
    order: Any = nx.DiGraph((each, node["id"]) for node in nodes for each in node["depends_on"])
    order = nx.transitive_closure_dag(order)
    pipeline, requested, edges = Pipeline(), dict[str, list[str]](), []
    for node in nodes:
        name, reads = identifier(node["id"]), keys if node["reads"] is None else node["reads"]
        wires = [(each, "done", f"after_{identifier(each)}") for each in node["depends_on"]]
        ancestors = [each for each in nodes if order.has_edge(each["id"], node["id"])]
        for key in dict.fromkeys(reads + node["writes"]):
            writers = [each["id"] for each in ancestors if key in each["writes"]]
            nearest = [a for a in writers if not any(order.has_edge(a, b) for b in writers)]
            socket = identifier(key) if key in reads else f"replaces_{identifier(key)}"
            wires += [(each, identifier(key), socket) for each in nearest]
            if not nearest and key in reads and key in given:
                requested.setdefault(name, []).append(key)
        sockets = [socket for _, _, socket in wires] + [
            identifier(k) for k in requested.get(name, ())
        ]
        if node.get("wired", True):
            pipeline.add_component(name, _Step(node, sockets))
        edges += [
            (f"{identifier(each)}.{output}", f"{name}.{socket}") for each, output, socket in wires
        ]
    for sender, receiver in edges:
        pipeline.connect(sender, receiver)
    return pipeline, requested


@component
class _Step:
    def __init__(self, node: dict[str, Any], sockets: list[str]) -> None:
        self.node_id = node["id"]
        component.set_input_types(self, **dict.fromkeys(sockets, object))
        component.set_output_types(
            self, done=object, **{identifier(k): object for k in node["writes"]}
        )

    def run(self, **received: Any) -> State:
        raise NotImplementedError  # required of every component, and unused by `run_async`

    async def run_async(self, **received: Any) -> State:
        inputs = {original(k): v for k, v in received.items() if k[0] == "x"}
        if self.node_id == RELEASE:
            await WORLD.get().release(inputs)
            return {"done": inputs}
        writes = await WORLD.get().call(self.node_id, inputs)
        return {"done": True, **{identifier(key): value for key, value in writes.items()}}
