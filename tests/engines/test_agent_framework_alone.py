"""What joincheck finds in Agent Framework, shown with Agent Framework alone."""

import asyncio

import pytest

pytest.importorskip("agent_framework")

from agent_framework import (
    Executor,
    FunctionExecutor,
    InMemoryCheckpointStorage,
    WorkflowBuilder,
    WorkflowContext,
    WorkflowExecutor,
    WorkflowRunState,
    handler,
    response_handler,
)


def step(name, action):
    """An executor that awaits `action(ctx)`, and then passes its message on."""

    async def run(message: str, ctx: WorkflowContext[str]) -> None:
        await action(ctx)
        await ctx.send_message(message)

    return FunctionExecutor(run, id=name)


async def nothing(_):
    pass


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


def test_a_second_run_reads_what_the_first_wrote():
    """Confirms run-isolation."""
    seen = []

    async def a(ctx):
        seen.append(ctx.get_state("x"))
        ctx.set_state("x", "a")

    async def main():
        workflow = WorkflowBuilder(start_executor=step("a", a)).build()
        await workflow.run("first")
        await workflow.run("second")

    asyncio.run(main())
    assert seen == [None, "a"]


def test_a_restart_repeats_the_finished_steps_of_a_subworkflow():
    """Confirms restart-result."""
    calls = []

    async def a(_):
        calls.append("a")

    async def b(_):
        calls.append("b")
        if calls.count("b") == 1:
            raise ConnectionError

    def build():
        first = step("a", a)
        child = WorkflowBuilder(start_executor=first).add_edge(first, step("b", b)).build()
        return WorkflowBuilder(name="graph", start_executor=WorkflowExecutor(child, "s")).build()

    async def main():
        storage = InMemoryCheckpointStorage()
        with pytest.raises(ConnectionError):
            await build().run("go", checkpoint_storage=storage)
        latest = await storage.get_latest(workflow_name="graph")
        await build().run(checkpoint_id=latest.checkpoint_id, checkpoint_storage=storage)

    asyncio.run(main())
    assert calls == ["a", "b", "a", "b"]


@pytest.mark.parametrize(("order", "read"), [("ab", None), ("ba", "b")])
def test_what_a_resumed_executor_reads_depends_on_the_order_of_answers(order, read):
    """Confirms pause-resume."""
    seen = {}

    class Asking(Executor):
        @handler
        async def ask(self, _: str, ctx: WorkflowContext) -> None:
            await ctx.request_info("?", str, request_id=self.id)

        @response_handler
        async def answered(self, question: str, answer: str, ctx: WorkflowContext) -> None:
            seen[self.id] = ctx.get_state("x")
            ctx.set_state("x", self.id)

    async def main():
        start = step("start", nothing)
        builder = WorkflowBuilder(start_executor=start)
        workflow = builder.add_fan_out_edges(start, [Asking("a"), Asking("b")]).build()
        await workflow.run("go")
        for name in order:
            await workflow.run(responses={name: "yes"})

    asyncio.run(main())
    assert seen["a"] == read


def test_a_cancelled_workflow_stays_in_progress():
    """Confirms stored-status."""
    started = asyncio.Event()

    async def a(_):
        started.set()
        await asyncio.Event().wait()

    async def main():
        workflow = WorkflowBuilder(start_executor=step("a", a)).build()
        run = asyncio.ensure_future(workflow.run("go"))
        await started.wait()
        run.cancel()
        with pytest.raises(asyncio.CancelledError):
            await run
        return workflow.status

    assert asyncio.run(main()) is WorkflowRunState.IN_PROGRESS
