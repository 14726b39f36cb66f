"""Draws a graph, and each of its subgraphs, as a `StateGraph`."""

from typing import Any

from langgraph.graph import START
from langgraph.runtime import Runtime
from langgraph.types import Command

from joincheck.adapters.langgraph import streams
from joincheck.adapters.langgraph.drawing import Action, Drawing, Record, attempt, nothing
from joincheck.adapters.langgraph.handlers import add_handled
from joincheck.adapters.langgraph.maps import add_map
from joincheck.adapters.langgraph.streams import HELD, SENT
from joincheck.adapters.stream_gates import gates
from joincheck.adapters.wiring import RELEASE, Cycle, State, Wire, Wiring

SUPERSTEPS_PER_NODE = 4
"""What a nested map takes."""


class Unwired(Exception):
    """LangGraph refused an edge to or from a node that was never added."""


def compiled(graph: Record) -> Any:
    wiring = Wiring(graph)
    gated = gates(graph, wiring)
    senders = graph["nodes"] if gated else wiring.steps.values()
    private = streams.channels(graph["nodes"], HELD) + streams.channels(senders, SENT)
    drawing = Drawing(graph, private, graph["state_keys"])
    drawing.add(RELEASE, _release, drawing.keys, defer=drawing.ends_deferred)
    for node_id, wire in gated.items():
        streams.add_gate(drawing, wire.target, node_id)
    last = [wire.target for wire in gated.values()]
    wires = [Wire(s + last if t == RELEASE else s, t) for s, t in wiring.wires]
    limit = SUPERSTEPS_PER_NODE * Wiring(graph | {"subgraphs": []}).most_supersteps
    try:
        return _finish(drawing, wiring, [*wires, *gated.values()]).with_config(
            recursion_limit=limit
        )
    except ValueError as error:
        if not any(each in str(error) for each in ("Need to add_node", "unknown node")):
            raise
        raise Unwired from error


def _finish(drawing: Drawing, wiring: Wiring, wires: list[Wire]) -> Any:
    ends = {
        name: _add(drawing, name, node, wiring.handlers.get(name))
        for name, node in wiring.steps.items()
    }
    for cycle in wiring.cycles:
        _add_router(drawing, cycle)
    for names, target in wires:
        sources = [ends.get(each, each) for each in names]
        if target == RELEASE and drawing.ends_deferred:
            for source in sources:  # a deferred node joins whatever is still running
                drawing.builder.add_edge(source, target)
        else:
            drawing.builder.add_edge(sources or START, target)  # a list of sources is a join
    return drawing.builder.compile()


def _add(drawing: Drawing, name: str, node: Record, handler: Record | None) -> str:
    """Gives the name of the node that its dependents wait for."""
    if "graph" in node:
        return _add_subgraph(drawing, name, node)
    if node["map"]:
        return add_map(drawing, name, node)
    if handler:
        return add_handled(drawing, name, node, handler)
    if node["wired"]:
        drawing.add_step(name, _step(drawing, node), node)
    return name


def _step(drawing: Drawing, node: Record) -> Action:
    async def step(state: State, runtime: Runtime[Any]) -> State:
        writes = await attempt(node["id"], node, state, runtime)
        if node["stream"] == "chunk":
            return writes | streams.offer(drawing, node["id"], writes, runtime)
        return writes

    return step


def _add_subgraph(drawing: Drawing, name: str, node: Record) -> str:
    form, end, wiring = drawing.forms["subgraphs"], f"{name}.end", Wiring(node["graph"])
    held = streams.channels(node["graph"]["nodes"], HELD)
    # A subgraph streams updates only to its output channels. The graph around it lacks these.
    outputs, sent = node["writes"] + held, streams.channels(wiring.steps.values(), SENT)
    inner = Drawing(drawing.graph, held + sent, outputs + sent)

    async def hand_back(state: State) -> Command[str]:
        return Command(graph=Command.PARENT, update=state, goto=end)

    last = hand_back if form == "parent-command" else nothing
    inner.add(RELEASE, last, outputs, defer=inner.ends_deferred)
    subgraph = _finish(inner, wiring, wiring.wires)

    async def call(state: State) -> Any:
        return await subgraph.ainvoke(state)

    drawing.add(name, call if form == "call" else subgraph, drawing.keys)
    if form != "parent-command":
        return name
    drawing.add(end, nothing)
    return end


def _add_router(drawing: Drawing, cycle: Cycle) -> None:
    counter = f"{cycle.router}.laps"

    async def route(state: State) -> Command[str]:
        laps = state.get(counter, 0) + 1
        onward = cycle.entries if cycle.goes_on(laps, state) else cycle.exit
        return Command(update={counter: laps}, goto=onward)

    drawing.add(cycle.router, route, [*drawing.keys, counter])
    drawing.add(cycle.exit, nothing)


async def _release(state: State, runtime: Runtime[Any]) -> None:
    await runtime.context.release(state, key=RELEASE)
