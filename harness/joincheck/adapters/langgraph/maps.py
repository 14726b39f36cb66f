"""A map as one `Send` for each item, from a conditional edge or from a `Command`."""

from typing import Annotated, Any

from langgraph.channels import Topic
from langgraph.runtime import Runtime
from langgraph.types import Command, Send

from joincheck.adapters.langgraph.drawing import Action, Drawing, Record, attempt, nothing
from joincheck.adapters.wiring import State
from joincheck_reference.mapping import ITEM, item_name

ITEMS = ".items"
"""Ends the name of the one node that all the items of a map are sent to."""


def add_map(drawing: Drawing, name: str, node: Record) -> str:
    """Gives the name of the node that writes the results."""
    over, nested = node["map"]["over"], len(node["map"]["max_items"]) > 1
    row, item, end, results = (name + each for each in (".rows", ITEMS, ".end", ".results"))
    reads = drawing.reads(node)

    async def spread(state: State) -> list[Send] | str:
        items = state[over]
        if not (any(items) if nested else items):
            return end
        return _sends(row if nested else item, drawing.inputs(node, state), [], items)

    async def spread_row(sent: Record) -> list[Send]:
        return _sends(item, sent["inputs"], sent["index"], sent["item"])

    async def run_item(sent: Record, runtime: Runtime[Any]) -> State:
        step, inputs = item_name(node["id"], tuple(sent["index"])), sent["inputs"]
        writes = await attempt(step, node, inputs | {ITEM: sent["item"]}, runtime)
        return {results: {"row": sent["index"][0], "writes": writes}}

    async def collect(state: State) -> State:
        arrived = state.get(results, [])

        def written(path: str, row: int | None = None) -> list[Any]:
            return [each["writes"][path] for each in arrived if row in (None, each["row"])]

        rows = range(len(state[over]))
        return {p: [written(p, r) for r in rows] if nested else written(p) for p in node["writes"]}

    if drawing.forms["map"] == "command":
        drawing.add(name, _commanding(spread), [*reads, over])
    else:
        drawing.add(name, nothing, [*reads, over])
        drawing.builder.add_conditional_edges(name, spread)
    if nested:
        drawing.add(row, _commanding(spread_row))
    drawing.add_step(item, run_item, node)
    # A topic holds the writes of one superstep, so a lap does not see those of the lap before.
    drawing.add(
        end, collect, input_schema=drawing.schema([over], {results: Annotated[list, Topic(dict)]})
    )
    drawing.builder.add_edge(item, end)
    return end


def _sends(target: str, inputs: State, index: list[int], items: list[Any]) -> list[Send]:
    return [
        Send(target, {"inputs": inputs, "index": [*index, position], "item": item})
        for position, item in enumerate(items)
    ]


def _commanding(route: Action) -> Action:
    async def command(state: State) -> Command[str]:
        return Command(goto=await route(state))

    return command
