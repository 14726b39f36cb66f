"""What joincheck finds in Agent Framework, shown with Agent Framework alone."""

import asyncio

import pytest

pytest.importorskip("agent_framework")

from agent_framework import (
    FunctionExecutor,
    InMemoryCheckpointStorage,
    WorkflowBuilder,
    WorkflowContext,
)


class Failed(Exception):
    pass


def two_writers(last, join, **options):
    """A workflow in which `a` and `b` both write `x`, and then `join` runs."""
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

    siblings = [writer("a"), writer("b")]
    builder = WorkflowBuilder(start_executor=start, output_from=[join], **options)
    return builder.add_fan_out_edges(start, siblings).add_fan_in_edges(siblings, join).build()


@pytest.mark.parametrize("last", ["a", "b"])
def test_the_last_sibling_to_write_wins(last):
    """Confirms conflict-exact and stable-hash."""

    @FunctionExecutor
    async def join(_: list[str], ctx: WorkflowContext[str, str]) -> None:
        await ctx.yield_output(ctx.get_state("x"))

    async def main():
        return await two_writers(last, join).run("go")

    assert asyncio.run(main()).get_outputs() == [last]


def test_competing_writes_stay_committed_when_a_later_executor_fails():
    """Confirms group-commit."""

    @FunctionExecutor
    async def join(_: list[str], ctx: WorkflowContext[str, str]) -> None:
        raise Failed

    async def main():
        storage = InMemoryCheckpointStorage()
        with pytest.raises(Failed):
            await two_writers("b", join, name="graph", checkpoint_storage=storage).run("go")
        return await storage.get_latest(workflow_name="graph")

    assert asyncio.run(main()).state["x"] == "b"
