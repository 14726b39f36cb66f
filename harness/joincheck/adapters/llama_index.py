"""LlamaIndex Workflows.

Surface: the run's state store, `Context.store`.

It has no checkpointer. Snapshots are the caller's to take, so `restart` is not declared.
"""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache, partial
from inspect import Parameter, Signature
from typing import Any

from workflows import Context, Workflow, step
from workflows.errors import (
    WorkflowCancelledByUser,
    WorkflowConfigurationError,
    WorkflowTimeoutError,
    WorkflowValidationError,
)
from workflows.events import Event, StartEvent, StopEvent
from workflows.retry_policy import (
    retry_if_exception_type,
    retry_policy,
    stop_after_attempt,
    wait_fixed,
)

from joincheck import StepFailed, World
from joincheck.adapters.wiring import RELEASE, Cycle, State, Wiring, definition_of

Body = Callable[[Context[Any]], Awaitable[Event]]


@dataclass
class _Run:
    """What is kept out of the store, all of which is the state."""

    world: World
    laps: Counter[str] = field(default_factory=Counter)
    released: bool = False


RUN: ContextVar[_Run] = ContextVar("run")


class _Refused(Exception):
    """The store cannot write below a value that is not an object. Only a conflict leads there."""


class LlamaIndex:
    package = "llama-index-workflows"
    features = {"nested_paths", "retries"}
    features |= {"cancel", "deadline", "loops", "unwired"}

    def __init__(self, graph: dict[str, Any]) -> None:
        self.definition = definition_of(graph)

    async def run(self, request: State, world: World) -> dict[str, Any]:
        RUN.set(run := _Run(world))
        try:
            workflow = _compile(self.definition)
        except (WorkflowConfigurationError, WorkflowValidationError):
            return {"decision": "invalid"}
        ctx: Context[Any] = Context(workflow)
        await _write(ctx, request)
        handler = workflow.run(ctx=ctx)
        world.on_cancel(lambda: asyncio.create_task(handler.cancel_run()))
        try:
            await handler
        except (WorkflowCancelledByUser, asyncio.CancelledError):
            # The latter comes when `cancel_run` tires of a step that ignores cancellation.
            # To the engine the release is a step like any other, and may be cancelled half done.
            result = {"decision": "released" if run.released else "cancelled"}
        except WorkflowTimeoutError:
            result = {"decision": "blocked"}
        except _Refused:
            result = {"decision": "conflict"}
        except StepFailed as error:
            result = {"decision": "blocked", "cause": error.node}
        else:
            result = {"decision": "released"}
        return {**result, "state": await _read(ctx)}


@lru_cache(maxsize=1)
def _compile(definition: str) -> Workflow:
    graph = json.loads(definition)
    wiring = Wiring(graph)
    workflow: Any = type("Graph", (Workflow,), {})
    names = [*wiring.steps, *(name for c in wiring.cycles for name in (c.router, c.exit))]
    emits: dict[str, Any] = {name: type(name, (Event,), {}) for name in names}
    routers = {cycle.router: cycle for cycle in wiring.cycles}

    def add(name: str, sources: list[str], body: Body, returns: Any, retries: int = 0) -> None:
        async def function(ctx: Any, **_: Event) -> Any:
            return await body(ctx)

        # The signature is the topology, and a step with several event parameters is a join.
        hints = {"ctx": Context, **({s: emits[s] for s in sources} or {"start": StartEvent})}
        parameters = [Parameter(n, Parameter.KEYWORD_ONLY, annotation=t) for n, t in hints.items()]
        function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        function.__annotations__ = {**hints, "return": returns}
        function.__name__ = function.__qualname__ = name
        policy = retry_policy(
            retry_if_exception_type(StepFailed), wait_fixed(1), stop_after_attempt(retries + 1)
        )
        step(workflow=workflow, retry_policy=policy if retries else None)(function)

    def add_step(name: str, sources: list[str], target: str) -> None:
        if (node := wiring.steps[target])["wired"]:
            body = partial(_step, node["id"], emits[target])
            add(name, sources, body, emits[target], node["retries"])

    for sources, target in wiring.wires:
        if target == RELEASE:
            add(target, sources, _release, StopEvent)
        elif cycle := routers.get(target):
            again, done = emits[cycle.router], emits[cycle.exit]
            add(target, sources, partial(_route, cycle, again, done), again | done)
            for entry in cycle.entries:  # one signature cannot say "all of these, or that"
                add_step(f"{entry}_again", [cycle.router], entry)
        else:
            add_step(target, sources, target)
    # The default is 45 s.
    built: Workflow = workflow(timeout=graph["deadline_ms"] and graph["deadline_ms"] / 1000)
    built.validate()
    return built


async def _step(node_id: str, done: type[Event], ctx: Context[Any]) -> Event:
    try:
        await _write(ctx, await RUN.get().world.call(node_id, await _read(ctx)))
    except StepFailed as error:
        with suppress(_Refused):  # the step has failed already
            await _write(ctx, error.writes)
        raise
    return done()


async def _route(cycle: Cycle, again: type[Event], done: type[Event], ctx: Context[Any]) -> Event:
    laps = RUN.get().laps
    laps[cycle.router] += 1
    return again() if cycle.goes_on(laps[cycle.router], await _read(ctx)) else done()


async def _release(ctx: Context[Any]) -> Event:
    run, state = RUN.get(), await _read(ctx)
    run.released = True
    await run.world.release(state)
    return StopEvent()


async def _read(ctx: Context[Any]) -> State:
    return dict((await ctx.store.get_state()).items())


async def _write(ctx: Context[Any], writes: State) -> None:
    for path, value in writes.items():
        try:
            await ctx.store.set(path, value)
        except AttributeError as error:
            raise _Refused from error
