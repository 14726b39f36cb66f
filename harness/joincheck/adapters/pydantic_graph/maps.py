"""A map as a mapping edge for each level of its list, and a join that lists what arrives."""

from collections.abc import AsyncIterator
from typing import Any

from joincheck.adapters.pydantic_graph.installed import reduce_list_append
from joincheck.adapters.pydantic_graph.steps import Context
from joincheck_reference.mapping import ITEM, item_at, item_name

Index = tuple[int, ...]


def add_map(builder: Any, name: str, node: dict[str, Any], form: str) -> tuple[Any, Any]:
    """Gives its first step and its last."""
    over, levels = node["map"]["over"], len(node["map"]["max_items"])

    async def spread(ctx: Context) -> list[tuple[Index, Any]]:
        index, items = ctx.inputs
        return [((*index, position), item) for position, item in enumerate(items)]

    async def trickle(ctx: Context) -> AsyncIterator[tuple[Index, Any]]:
        for each in await spread(ctx):
            yield each

    async def begin(ctx: Context) -> tuple[Index, Any]:
        return (), item_at(ctx.state, over, ())

    async def run_item(ctx: Context) -> Any:
        index, item = ctx.inputs
        return await ctx.deps.world.call(item_name(node["id"], index), ctx.state | {ITEM: item})

    async def collect(ctx: Context) -> None:
        ctx.state.update({path: _written(path, ctx.inputs) for path in node["writes"]})

    first = last = builder.step(run_item, node_id=f"{name}.item")
    for level in reversed(range(levels)):
        fork = f"{name}.fork{level}"
        # Left to itself, a join gathers all that comes from the farthest fork: every row at once.
        join = builder.join(
            reduce_list_append,
            initial_factory=list,
            node_id=f"{name}.join{level}",
            parent_fork_id=fork if level or form == "own-fork" else None,
        )
        add, function = (builder.stream, trickle) if form == "stream" else (builder.step, spread)
        source = add(function, node_id=f"{name}.spread{level}")
        builder.add_mapping_edge(source, first, fork_id=fork, downstream_join_id=join.id)
        builder.add_edge(last, join)
        first, last = source, join
    start, end = builder.step(begin, node_id=name), builder.step(collect, node_id=f"{name}.end")
    builder.add_edge(start, first)
    builder.add_edge(last, end)
    return start, end


def _written(path: str, results: Any) -> Any:
    return (
        [_written(path, each) for each in results] if isinstance(results, list) else results[path]
    )
