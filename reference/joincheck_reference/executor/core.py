"""The core of the reference executor: a dataflow scheduler on asyncio that fails fast.

It commits nothing until it releases. Its methods are small, so that a further feature or a
mutant can override one.
"""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from copy import copy
from typing import Any, NoReturn

from .. import interpreter, states
from ..interpreter import DECISIONS, Decision, Profile, Reason
from ..model import BLOCK, Node
from ..plan import Plan
from ..states import Endings
from ..values import Json, State, Writes, clone
from ..views import Views
from .compiling import compiled


class RunStopped(Exception):
    """How the nodes have ended already rules out a release."""


class CoreExecutor:
    features = {
        "admission",
        "detached",
        "max_parallel",
        "nested_paths",
        "optional",
        "postconditions",
        "projection",
        "reducers",
        "retries",
        "timeouts",
    }
    profile = Profile.FAIL_CLOSED

    def __init__(self, graph: Json) -> None:
        self.compiled = compiled(graph)
        self.succeeded: dict[str, Writes] = {}
        self.failed: list[str] = []
        self.skipped: set[str] = set()
        self.endings = Endings(self.succeeded, self.failed, self.skipped)
        self.stops: set[Reason] = set()
        self.tasks: dict[str, asyncio.Task[None]] = {}

    async def run(self, request: State, world: Any) -> Json:
        self.request, self.world = request, world
        if refusal := self.refusal():
            return refusal
        self.plan = self.make_plan()
        self.views = Views(self.plan, self.request, self.endings)
        self.slots = self.make_slots()
        self.prepare()
        await self.run_nodes()
        return await self.conclude(self.combine())

    def refusal(self) -> Json:
        self.graph = self.compiled.graph
        return None if self.admits() else {"decision": Decision.INVALID}

    def admits(self) -> bool:
        return not self.compiled.graph_errors

    def make_plan(self) -> Plan:
        return copy(self.compiled.plan)

    def make_slots(self) -> AbstractAsyncContextManager[object]:
        limit = self.graph.max_parallel
        return nullcontext() if limit is None else asyncio.Semaphore(limit)

    def prepare(self) -> None:
        """Called once the graph is admitted, before any node starts."""

    async def run_nodes(self) -> None:
        for node in self.plan.order:
            self.tasks[node.id] = asyncio.create_task(self.activate(node))
        try:
            await self.join([self.tasks[node.id] for node in self.awaited()])
        except (RunStopped, asyncio.CancelledError):
            if (task := asyncio.current_task()) and task.cancelling():
                raise

    async def join(self, tasks: list[asyncio.Task[None]]) -> None:
        await asyncio.gather(*tasks)

    def stop(self, reason: Reason) -> None:
        """End the run for a reason from outside its nodes."""
        self.stops.add(reason)
        self.cancel_nodes()

    def deny(self, node: Node, reason: Reason) -> NoReturn:
        """In place of an attempt. The run can do without a detached node."""
        if node.wait:
            self.stop(reason)
        raise asyncio.CancelledError

    def awaited(self) -> list[Node]:
        return [node for node in self.plan.order if node.wait]

    async def activate(self, node: Node) -> None:
        await self.dependencies(node)
        await self.perform(node)

    async def perform(self, node: Node) -> None:
        for _ in range(self.attempts(node)):
            try:
                async with self.slot(node):
                    writes = await self.attempt(node)
            except (self.world.StepFailed, TimeoutError):
                continue
            return self.succeed(node, writes)
        return self.fail(node)

    async def dependencies(self, node: Node) -> None:
        for name in node.depends_on:
            await self.tasks[name]

    def attempts(self, node: Node) -> int:
        return node.retries + 1

    def slot(self, node: Node) -> AbstractAsyncContextManager[object]:
        # A detached step may hang, so it must not keep a slot from one that release waits for.
        return self.slots if node.wait else nullcontext()

    async def attempt(self, node: Node) -> Writes:
        call: asyncio.Task[Writes] = asyncio.create_task(self.call(node))
        try:
            # Not `wait_for`, which hands over the late result of a step that ignores cancellation.
            if not (await asyncio.wait([call], timeout=self.timeout(node)))[0]:
                raise TimeoutError
            return call.result()
        finally:
            call.cancel()

    async def call(self, node: Node) -> Writes:
        writes: Writes = await self.world.call(node.step, self.inputs(node))
        return writes

    def timeout(self, node: Node) -> float | None:
        return None if node.timeout_ms is None else node.timeout_ms / 1000

    def view(self, node: Node) -> State:
        return self.views.of(node)

    def inputs(self, node: Node) -> Json:
        return clone(states.inputs(node, self.view(node)))

    def succeed(self, node: Node, writes: Writes) -> None:
        self.succeeded[node.id] = writes

    def fail(self, node: Node) -> None:
        self.failed.append(node.id)
        if node.required:
            raise RunStopped

    def combine(self) -> State:
        return states.combined(self.plan, self.request, self.endings)

    async def conclude(self, state: State) -> Json:
        decision = self.decide(state)
        if decision == Decision.RELEASED:
            return await self.release(state)
        self.cancel_nodes()
        return {"decision": decision, "state": self.committed(), "cause": self.cause()}

    def decide(self, state: State) -> Decision:
        self.reason = interpreter.verdict(self.plan, self.profile, self.endings, state, self.stops)
        return DECISIONS[self.reason]

    async def release(self, state: State) -> Json:
        await self.world.release(state)
        return {"decision": Decision.RELEASED, "state": state}

    def cancel_nodes(self) -> None:
        for task in self.tasks.values():
            task.cancel()

    def committed(self) -> State:
        return self.request

    def cause(self) -> str | None:
        failures = interpreter.required_failures(self.plan, self.endings)
        blocking = [node for node in failures if node.on_failure == BLOCK]
        return (blocking or failures)[0].step if failures else None
