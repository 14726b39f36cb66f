"""Microsoft Agent Framework's `WorkflowBuilder`.

Surface: the committed part of the workflow's shared state, `State.export_state`. It is what a
checkpoint holds, and leaves out the pending writes of a superstep that failed.
"""

import asyncio
from typing import Any, Self

from agent_framework import (
    Executor,
    InMemoryCheckpointStorage,
    Workflow,
    WorkflowBuilder,
    WorkflowCheckpoint,
    WorkflowContext,
    handler,
)
from agent_framework.observability import disable_instrumentation

from joincheck import StepFailed, World
from joincheck.adapters.cancelling import cancellable
from joincheck.adapters.journal import Journal
from joincheck.adapters.wiring import RELEASE, Cycle, State, Wiring

NAME = "graph"

disable_instrumentation()


class AgentFramework:
    package = "agent-framework-core"
    features = {"cancel", "deletes", "loops", "restart"}

    def __init__(self, graph: dict[str, Any]) -> None:
        self.wiring, self.keys, self.durable = Wiring(graph), graph["state_keys"], graph["durable"]
        self.start = _Start("start")

    async def run(self, request: State, world: World) -> dict[str, Any]:
        storage = await _DurableStorage(Journal(world)).recover() if self.durable else None
        workflow = self._build(world, storage)
        if storage and (latest := await storage.get_latest(workflow_name=NAME)):
            run = workflow.run(checkpoint_id=latest.checkpoint_id)
        else:
            run = workflow.run(request)
        try:
            await cancellable(run, world)
        except asyncio.CancelledError:
            result = {"decision": "cancelled"}
        except StepFailed as error:
            result = {"decision": "blocked", "cause": error.node}
        else:
            result = {"decision": "released"}
        latest = await storage.get_latest(workflow_name=NAME) if storage else None
        committed = latest.state if latest else self.start.store.export_state()
        return {**result, "state": {key: committed[key] for key in self.keys if key in committed}}

    def _build(self, world: World, storage: InMemoryCheckpointStorage | None) -> Workflow:
        wiring, keys = self.wiring, self.keys
        executors: list[Executor] = [
            *(_Step(name, node, keys, world) for name, node in wiring.steps.items()),
            *(_Router(cycle, keys) for cycle in wiring.cycles),
            *(_Pass(cycle.exit) for cycle in wiring.cycles),
            _Release(keys, world),
        ]
        named = {each.id: each for each in executors}
        builder = WorkflowBuilder(
            name=NAME,
            start_executor=self.start,
            max_iterations=wiring.most_supersteps,
            checkpoint_storage=storage,
        )
        for sources, target in wiring.wires:
            if len(sources) > 1:
                builder.add_fan_in_edges([named[each] for each in sources], named[target])
            else:
                builder.add_edge(named[sources[0]] if sources else self.start, named[target])
        for cycle in wiring.cycles:
            for entry in cycle.entries:
                builder.add_edge(named[cycle.router], named[entry], lambda again: again)
            builder.add_edge(named[cycle.router], named[cycle.exit], lambda again: not again)
        return builder.build()


class _DurableStorage(InMemoryCheckpointStorage):
    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self._journal = journal

    async def recover(self) -> Self:
        for checkpoint in self._journal.recovered:
            await super().save(checkpoint)
        return self

    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        self._journal.append(checkpoint)
        return await super().save(checkpoint)


class _Start(Executor):
    @handler
    async def handle(self, request: State, ctx: WorkflowContext[bool]) -> None:
        self.store = ctx.state
        _write(ctx, request)
        await ctx.send_message(True)


class _Step(Executor):
    def __init__(self, name: str, node: dict[str, Any], keys: list[str], world: World) -> None:
        super().__init__(name)
        self.node, self.keys, self.world = node, keys, world

    @handler
    async def handle(self, _: bool | list[bool], ctx: WorkflowContext[bool]) -> None:
        try:
            _write(ctx, await self.world.call(self.node["id"], _read(ctx, self.keys)))
        except StepFailed as error:
            _write(ctx, error.writes)
            raise
        for key in filter(ctx.state.has, self.node["deletes"]):
            ctx.state.delete(key)
        await ctx.send_message(True)


class _Router(Executor):
    def __init__(self, cycle: Cycle, keys: list[str]) -> None:
        super().__init__(cycle.router)
        self.cycle, self.keys, self.laps = cycle, keys, 0

    @handler
    async def handle(self, _: bool | list[bool], ctx: WorkflowContext[bool]) -> None:
        self.laps += 1
        await ctx.send_message(self.cycle.goes_on(self.laps, _read(ctx, self.keys)))


class _Pass(Executor):
    @handler
    async def handle(self, _: bool, ctx: WorkflowContext[bool]) -> None:
        await ctx.send_message(True)


class _Release(Executor):
    def __init__(self, keys: list[str], world: World) -> None:
        super().__init__(RELEASE)
        self.keys, self.world = keys, world

    @handler
    async def handle(self, _: bool | list[bool], ctx: WorkflowContext[bool]) -> None:
        await self.world.release(_read(ctx, self.keys), key=RELEASE)


def _read(ctx: WorkflowContext[bool], keys: list[str]) -> State:
    return {key: ctx.get_state(key) for key in keys if ctx.state.has(key)}


def _write(ctx: WorkflowContext[bool], writes: State) -> None:
    for key, value in writes.items():
        ctx.set_state(key, value)
