"""A graph as a `Workflow`, and each subgraph as a `Workflow` within it."""

import json
from collections.abc import AsyncIterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

from google.adk.agents.context import Context
from google.adk.events import Event
from google.adk.workflow import START, BaseNode, Edge, FunctionNode, JoinNode, Workflow

from joincheck.adapters.adk.maps import mapped
from joincheck.adapters.adk.state import decode
from joincheck.adapters.adk.steps import WORLD, Record, calling, seconds
from joincheck.adapters.chunks import chunk_key, gated_wires
from joincheck.adapters.stream_gates import has_checks
from joincheck.adapters.wiring import RELEASE, Cycle, Wiring, definition_of, identifier

NAME = "graph"


def build(graph: Record) -> Workflow:
    workflow: Workflow = _compile(definition_of(graph))
    return workflow.model_copy(update={"max_concurrency": graph["max_parallel"]})


@lru_cache(maxsize=2)  # a case and its twin
def _compile(definition: str) -> Workflow:
    graph = json.loads(definition)
    edges = _edges(graph, graph)
    return Workflow(name=NAME, edges=edges, timeout=seconds(graph["deadline_ms"]))


def _edges(whole: Record, graph: Record) -> list[Any]:
    """`graph` is `whole` or one of its subgraphs."""
    wiring = Wiring(graph)
    gates, wires = gated_wires(graph, wiring) if graph is whole else ({}, wiring.wires)
    chains: dict[str, list[BaseNode]] = {
        **{name: _chain(name, node, whole) for name, node in wiring.steps.items()},
        **{cycle.router: [_router(cycle)] for cycle in wiring.cycles},
        **{cycle.exit: [FunctionNode(func=_pass, name=cycle.exit)] for cycle in wiring.cycles},
        **{name: [_gate(node, whole)] for name, node in gates.items()},
        RELEASE: [FunctionNode(func=_release if graph is whole else _pass, name=RELEASE)],
    }
    inlets = {name: chain[0] for name, chain in chains.items()}
    outlets = {name: chain[-1] for name, chain in chains.items()}
    edges = [Edge(from_node=a, to_node=b) for each in chains.values() for a, b in pairwise(each)]

    def connect(sources: list[BaseNode], target: BaseNode) -> None:
        if len(sources) > 1:
            join = JoinNode(name=f"join_{target.name}")
            edges.extend(Edge(from_node=each, to_node=join) for each in sources)
            sources = [join]
        edges.append(Edge(from_node=sources[0], to_node=target))

    # A step with `joins` gets its dependencies' outputs from a join of its own, since the wires
    # of a loop lead past them. The wires end at an empty node, for which that join waits too.
    for name, node in wiring.steps.items():
        if node["joins"] and node["depends_on"]:
            step, inlets[name] = inlets[name], FunctionNode(func=_pass, name=f"before_{name}")
            connect([inlets[name], *(outlets[identifier(n)] for n in node["depends_on"])], step)
    for sources, target in wires:
        connect([outlets[each] for each in sources] or [START], inlets[target])
    for cycle in wiring.cycles:
        for target in (*cycle.entries, cycle.exit):
            route = target != cycle.exit
            edges.append(Edge(from_node=outlets[cycle.router], to_node=inlets[target], route=route))
    return edges


def _chain(name: str, node: Record, whole: Record) -> list[BaseNode]:
    """The nodes that stand for one, in the order in which they run."""
    forms = whole["forms"]
    if "graph" in node:
        subgraph = Workflow(name=name, edges=_edges(whole, node["graph"]))
        return [_calling_node(subgraph) if forms["subgraphs"] == "dynamic" else subgraph]
    call = calling(name, node, whole)
    if node["stream"] == "chunk" and not has_checks(whole):
        return [*call, _gate(node["id"], whole)]
    return mapped(name, node, call, forms["map"]) if node["map"] else call


def _calling_node(subgraph: Workflow) -> FunctionNode:
    async def call(ctx: Context) -> Any:
        return await ctx.run_node(subgraph)

    return FunctionNode(func=call, name=f"call_{subgraph.name}", rerun_on_resume=True)


def _gate(node: str, whole: Record) -> FunctionNode:
    partial = whole["forms"]["streaming"] == "partial"

    async def send(ctx: Context) -> AsyncIterator[Any]:
        chunk = {"node": node, "writes": ctx.state[chunk_key(node)]}
        yield Event(custom_metadata={"chunk": chunk}, partial=partial)
        yield await _pass()

    return FunctionNode(func=send, name=f"send_{identifier(node)}")


def _router(cycle: Cycle) -> FunctionNode:
    async def route(ctx: Context) -> None:
        # ADK numbers the runs of each node, from 1.
        ctx.route = cycle.goes_on(int(ctx.run_id), decode(ctx.state.to_dict()))

    return FunctionNode(func=route, name=cycle.router)


async def _pass() -> bool:
    return True  # a node without an output would leave no event to resume from


async def _release(ctx: Context) -> None:
    await WORLD.get().release(decode(ctx.state.to_dict()), key=RELEASE)
