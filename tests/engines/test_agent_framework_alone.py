"""What joincheck finds in Agent Framework, shown with Agent Framework alone."""

import asyncio

import pytest

pytest.importorskip("agent_framework")

from agent_framework import FunctionExecutor, WorkflowBuilder, WorkflowContext


@pytest.mark.parametrize("last", ["a", "b"])
def test_the_last_sibling_to_write_wins(last):
    """Confirms conflict-exact and stable-hash."""
    written = asyncio.Event()

    def writer(name):
        async def write(_: str, ctx: WorkflowContext[str]) -> None:
            if name == last:
                await written.wait()
            ctx.set_state("x", name)
            written.set()
            await ctx.send_message("done")

        return FunctionExecutor(write, id=name)

    @FunctionExecutor
    async def start(message: str, ctx: WorkflowContext[str]) -> None:
        await ctx.send_message(message)

    @FunctionExecutor
    async def join(_: list[str], ctx: WorkflowContext[str, str]) -> None:
        await ctx.yield_output(ctx.get_state("x"))

    async def main():
        siblings = [writer("a"), writer("b")]
        builder = WorkflowBuilder(start_executor=start, output_from=[join])
        builder.add_fan_out_edges(start, siblings).add_fan_in_edges(siblings, join)
        return await builder.build().run("go")

    assert asyncio.run(main()).get_outputs() == [last]
