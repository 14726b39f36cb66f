"""The executors of a workflow. Values travel in its shared state, and messages only say "go"."""

from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from agent_framework import (
    Executor,
    SubWorkflowRequestMessage,
    SubWorkflowResponseMessage,
    WorkflowContext,
    handler,
    response_handler,
)

from joincheck import StepFailed, World
from joincheck.adapters.chunks import chunk_key
from joincheck.adapters.wiring import RELEASE, Cycle, State
from joincheck_reference.pausing import ANSWERS, question_name

WORLD: ContextVar[World] = ContextVar("world")

Go = bool | list[bool]
Question = Any  # the engine warns that a `dict[str, Any]` handler does not match a dict


class Receive(Executor):
    """Writes a message to the state. Those of `deletes` that it lacks were deleted on the way."""

    def __init__(self, name: str, deletes: list[str]) -> None:
        super().__init__(name)
        self.deletes = deletes

    @handler
    async def handle(self, values: State, ctx: WorkflowContext[bool]) -> None:
        self.store = ctx.state
        _delete(ctx, self.deletes)
        _write(ctx, values | self.initial())
        await ctx.send_message(True)

    def initial(self) -> State:
        return {}


class Start(Receive):
    def __init__(self, name: str, deletes: list[str], cycles: list[Cycle]) -> None:
        super().__init__(name, deletes)
        self.cycles = cycles

    def initial(self) -> State:
        return {_laps_key(cycle): 0 for cycle in self.cycles}


class Reader(Executor):
    def __init__(self, name: str, keys: list[str]) -> None:
        super().__init__(name)
        self.keys = keys

    def read(self, ctx: WorkflowContext[Any, Any]) -> State:
        return {key: ctx.get_state(key) for key in self.keys if ctx.state.has(key)}


class Step(Reader):
    def __init__(self, name: str, keys: list[str], node: dict[str, Any]) -> None:
        super().__init__(name, keys)
        self.node = node

    @handler
    async def handle(self, _: Go, ctx: WorkflowContext[bool]) -> None:
        await self.proceed([], ctx)

    async def proceed(self, answers: list[Any], ctx: WorkflowContext[bool]) -> None:
        name, inputs = self.node["id"], self.read(ctx) | ({ANSWERS: answers} if answers else {})
        try:
            writes = await WORLD.get().call(name, inputs)
        except StepFailed as error:
            _write(ctx, error.writes)
            raise
        _write(ctx, writes)
        _delete(ctx, self.node["deletes"])
        if self.node["stream"] == "chunk":
            ctx.set_state(chunk_key(name), writes)
        await ctx.send_message(True)


class AskingStep(Step):
    """Each question carries the answers so far, and the engine hands it back with the next."""

    async def proceed(self, answers: list[Any], ctx: WorkflowContext[bool]) -> None:
        if len(answers) < self.node["asks"]:
            name = question_name(self.node["id"], len(answers) + 1)
            await ctx.request_info({"name": name, "answers": answers}, object)
        else:
            await super().proceed(answers, ctx)

    @response_handler
    async def answered(self, asked: Question, answer: object, ctx: WorkflowContext[bool]) -> None:
        await self.proceed([*asked["answers"], answer], ctx)


class Relay(Executor):
    """Intercepts a subgraph's question, and asks it in the graph around."""

    @handler
    async def handle(self, request: SubWorkflowRequestMessage, ctx: WorkflowContext) -> None:
        await ctx.request_info({"name": request.source_event.data["name"], "for": request}, object)

    @response_handler
    async def answered(
        self, asked: Question, answer: object, ctx: WorkflowContext[SubWorkflowResponseMessage]
    ) -> None:
        await ctx.send_message(asked["for"].create_response(answer))


class Router(Reader):
    def __init__(self, cycle: Cycle, keys: list[str]) -> None:
        super().__init__(cycle.router, keys)
        self.cycle = cycle

    @handler
    async def handle(self, _: Go, ctx: WorkflowContext[bool]) -> None:
        laps = ctx.get_state(_laps_key(self.cycle)) + 1  # in the state, so in the checkpoint too
        ctx.set_state(_laps_key(self.cycle), laps)
        await ctx.send_message(self.cycle.goes_on(laps, self.read(ctx)))


class Pass(Executor):
    @handler
    async def handle(self, _: bool, ctx: WorkflowContext[bool]) -> None:
        await ctx.send_message(True)


class Gate(Executor):
    def __init__(self, name: str, node: str) -> None:
        super().__init__(name)
        self.node = node

    @handler
    async def handle(self, _: Go, ctx: WorkflowContext[bool, State]) -> None:
        await ctx.yield_output({"node": self.node, "writes": ctx.get_state(chunk_key(self.node))})
        await ctx.send_message(True)


class Send(Reader):
    """Gives a subgraph its input."""

    @handler
    async def handle(self, _: Go, ctx: WorkflowContext[State]) -> None:
        await ctx.send_message(self.read(ctx))


class Output(Reader):
    """The last node of a subgraph."""

    @handler
    async def handle(self, _: Go, ctx: WorkflowContext[bool, State]) -> None:
        await ctx.yield_output(self.read(ctx))


class Release(Reader):
    @handler
    async def handle(self, _: Go, ctx: WorkflowContext[bool]) -> None:
        await WORLD.get().release(self.read(ctx), key=RELEASE)


def _laps_key(cycle: Cycle) -> str:
    return f"(laps {cycle.router})"


def _write(ctx: WorkflowContext[bool], writes: State) -> None:
    for key, value in writes.items():
        ctx.set_state(key, value)


def _delete(ctx: WorkflowContext[bool], keys: Iterable[str]) -> None:
    for key in filter(ctx.state.has, keys):
        ctx.state.delete(key)
