"""The functions that a graph's steps call."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from joincheck import StepFailed, World
from joincheck.adapters.wiring import Cycle, State
from joincheck_reference.routing import holds

Context = Any  # a `StepContext`, whose type parameters mypy cannot read
Step = Callable[[Context], Awaitable[Any]]


class Run(NamedTuple):
    """The `deps` of one run."""

    world: World
    laps: Counter[str]


class Chunk(NamedTuple):
    node: str
    writes: State


def calling(node: dict[str, Any]) -> Step:
    async def call(ctx: Context) -> Chunk:
        try:
            writes = await ctx.deps.world.call(node["id"], ctx.state)
        except StepFailed as error:
            ctx.state.update(error.writes)
            raise
        ctx.state.update(writes)
        for key in node["deletes"]:
            ctx.state.pop(key, None)
        return Chunk(node["id"], writes)

    return call


def testing(condition: dict[str, Any]) -> Step:
    async def test(ctx: Context) -> bool:
        return holds(condition, ctx.state)

    return test


def routing(cycle: Cycle) -> Step:
    async def route(ctx: Context) -> bool:
        ctx.deps.laps[cycle.router] += 1
        return cycle.goes_on(ctx.deps.laps[cycle.router], ctx.state)

    return route


async def forward(ctx: Context) -> Any:
    return ctx.inputs


async def release(ctx: Context) -> None:
    await ctx.deps.world.release(ctx.state)
