"""A handler as its node's `error_handler`."""

from typing import Any

from langgraph.runtime import Runtime
from langgraph.types import Command

from joincheck.adapters.langgraph.drawing import Drawing, Record, attempt, nothing, policies
from joincheck.adapters.wiring import State, identifier


def add_handled(drawing: Drawing, name: str, node: Record, handler: Record) -> str:
    """A handler does not take its node's edges, so both lead to an empty node that does."""
    end, recovery = f"{name}.end", identifier(handler["id"])

    # An `error_handler` is given its node's inputs, so those hold what either of them reads.
    async def call(each: Record, state: State, runtime: Runtime[Any]) -> State:
        return await attempt(each["id"], each, drawing.inputs(each, state), runtime)

    async def step(state: State, runtime: Runtime[Any]) -> State:
        return await call(node, state, runtime)

    async def recover(state: State, runtime: Runtime[Any]) -> Command[str]:
        return Command(update=await call(handler, state, runtime), goto=end)

    async def reroute(state: State) -> Command[str]:
        return Command(goto=recovery)

    # It has no retries or timeout of its own either, but can go to a node that has.
    if policies(handler):
        drawing.add_step(recovery, recover, handler)
    on_error = reroute if policies(handler) else recover
    reads = drawing.reads(node) + drawing.reads(handler)
    drawing.add(name, step, reads, error_handler=on_error, **policies(node))
    drawing.add(end, nothing)
    drawing.builder.add_edge(name, end)
    return end
