"""What joincheck finds in LlamaIndex Workflows, shown with that package alone."""

import asyncio
import json

import pytest

pytest.importorskip("workflows")

from workflows import Context, Workflow, step
from workflows.events import Event, HumanResponseEvent, StartEvent, StopEvent

A_MOMENT = 0.2


class Failed(Exception):
    pass


class DoneA(Event):
    pass


class DoneB(Event):
    pass


def run(a, b, first="a", state=()):
    """Run two siblings, each a function of the store. Gives the error, if any, and the store."""
    turn = asyncio.Event()

    async def in_turn(name, body, ctx):
        if name != first:
            await turn.wait()
        await body(ctx.store)
        turn.set()

    class Siblings(Workflow):
        @step
        async def step_a(self, ctx: Context, ev: StartEvent) -> DoneA:
            await in_turn("a", a, ctx)
            return DoneA()

        @step
        async def step_b(self, ctx: Context, ev: StartEvent) -> DoneB:
            await in_turn("b", b, ctx)
            return DoneB()

        @step
        async def join(self, left: DoneA, right: DoneB) -> StopEvent:
            return StopEvent()

    async def main():
        workflow = Siblings()
        ctx, error = Context(workflow), None
        for key in state:
            await ctx.store.set(key, state[key])
        try:
            await workflow.run(ctx=ctx)
        except (Failed, AttributeError) as raised:
            error = type(raised)
        return error, dict((await ctx.store.get_state()).items())

    return asyncio.run(main())


def writing(path, value):
    return lambda store: store.set(path, value)


def test_the_last_sibling_to_write_wins():
    """Confirms conflict-exact and stable-hash."""
    a, b = writing("x", "a"), writing("x", "b")
    assert run(a, b, first="a") == (None, {"x": "b"})
    assert run(a, b, first="b") == (None, {"x": "a"})


def test_writes_to_a_path_and_below_it_are_both_applied():
    """Confirms conflict-nested."""
    a, b = writing("doc", {"by": "a"}), writing("doc.title", "b")
    assert run(a, b, first="a") == (None, {"doc": {"by": "a", "title": "b"}})
    assert run(a, b, first="b") == (None, {"doc": {"by": "a"}})


def test_the_writes_of_a_failed_step_and_of_its_sibling_stay():
    """Confirms atomic-commit and group-commit."""

    async def b(store):
        await store.set("y", "b")
        raise Failed

    assert run(writing("x", "a"), b) == (Failed, {"x": "a", "y": "b"})


def test_a_write_stays_when_the_store_refuses_a_siblings_write_below_it():
    """Confirms group-commit."""
    assert run(writing("doc", 7), writing("doc.title", "b")) == (AttributeError, {"doc": 7})


def test_a_change_to_a_value_that_was_read_reaches_the_store():
    """Confirms isolation."""

    async def a(store):
        (await store.get_state())["user"]["changed"] = True

    result = run(a, writing("x", "b"), state={"user": {}})
    assert result == (None, {"user": {"changed": True}, "x": "b"})


class Item(Event):
    number: int


class Result(Event):
    number: int


def test_the_results_of_a_list_come_in_the_order_in_which_they_finished():
    """Confirms map-order."""
    second_is_done = asyncio.Event()

    class Mapping(Workflow):
        @step
        async def split(self, ev: StartEvent) -> list[Item]:
            return [Item(number=0), Item(number=1)]

        @step
        async def work(self, ev: Item) -> Result:
            if ev.number == 0:
                await second_is_done.wait()
                await asyncio.sleep(A_MOMENT)
            second_is_done.set()
            return Result(number=ev.number)

        @step
        async def gather(self, results: list[Result]) -> StopEvent:
            return StopEvent(result=[each.number for each in results])

    async def main():
        return await Mapping().run()

    assert asyncio.run(main()) == [1, 0]


class Asking(Workflow):
    """Two siblings wait for their own answers, note what they got, and go on working."""

    def __init__(self):
        super().__init__()
        self.received = []

    async def ask(self, ctx, name):
        answer = await ctx.wait_for_event(HumanResponseEvent, requirements={"to": name})
        self.received.append((name, answer.to))
        await asyncio.Event().wait()

    @step
    async def step_a(self, ctx: Context, ev: StartEvent) -> StopEvent:
        await self.ask(ctx, "a")

    @step
    async def step_b(self, ctx: Context, ev: StartEvent) -> StopEvent:
        await self.ask(ctx, "b")


def received_after_a_reload(before=(), after=()):
    """Answer some questions before the snapshot, and some on resuming from it."""

    async def leg(workflow, ctx, answers):
        handler = workflow.run(ctx=ctx)
        if ctx is None:
            await asyncio.sleep(A_MOMENT)
        for name in answers:
            handler.ctx.send_event(HumanResponseEvent(to=name))
        await asyncio.sleep(A_MOMENT)
        snapshot = json.dumps(handler.ctx.to_dict())
        await handler.cancel_run()
        return json.loads(snapshot)

    async def main():
        snapshot, fresh = await leg(Asking(), None, before), Asking()
        await leg(fresh, Context.from_dict(fresh, snapshot), after)
        return fresh.received

    return asyncio.run(main())


def test_a_resumed_step_that_had_its_answer_also_gets_its_siblings():
    """Confirms pause-answer."""
    assert ("a", "b") in received_after_a_reload(before=["a"], after=["b"])


def test_a_step_that_had_its_answer_is_resumed_twice_at_once():
    """Confirms reload-result, and the cause of map-items, stream-gate and stream-result."""
    assert received_after_a_reload(before=["a"]) == [("a", "a"), ("a", "a")]
