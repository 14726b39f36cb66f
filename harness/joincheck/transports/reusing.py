"""Starts a Python adapter's run: alone, or after or beside another on the same instance."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joincheck.calls import OTHER, START
from joincheck.errors import StepFailed
from joincheck.transports.hosting import HostedRun, is_async
from joincheck.transports.world import BaseWorld
from joincheck_reference.values import Json, State


class _Unheard:
    """In place of a host, for a run of which only the calls are seen."""

    saved: State = {}

    def note(self, kind: str, **data: Json) -> None: ...
    def listen(self, signal: str, callback: object) -> None: ...


class _OtherWorld(BaseWorld[Any]):
    def __init__(self, world: Any) -> None:
        super().__init__(_Unheard())
        self._world = world

    @contextmanager
    def _naming(self, node: str) -> Iterator[str]:
        try:
            yield f"{OTHER}{node}"
        except StepFailed as error:
            raise StepFailed(node, error.writes) from None


class _AwaitableOther(_OtherWorld):
    async def call(self, node: str, inputs: State) -> Json:
        with self._naming(node) as name:
            return await self._world.call(name, inputs)

    async def release(self, state: State, **options: object) -> None:
        await asyncio.sleep(0)


class _BlockingOther(_OtherWorld):
    def call(self, node: str, inputs: State) -> Json:
        with self._naming(node) as name:
            return self._world.call(name, inputs)

    def release(self, state: State, **options: object) -> None: ...


@contextmanager
def _watched(host: HostedRun) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not host.has_ended:
            host.fail(error)


def start(executor: Any, request: State, world: Any, host: HostedRun) -> Json:
    """What `executor.run` gives: a result, or something to await."""
    if host.other is None:
        return executor.run(request, world)
    twice = _run_awaiting if is_async(type(executor)) else _run_blocking
    return twice(executor, request, world, host)


async def _run_awaiting(executor: Any, request: State, world: Any, host: HostedRun) -> Json:
    other = _AwaitableOther(world)

    async def beside() -> None:
        with _watched(host):
            await other.call(START, {})
            await executor.run(host.other["request"], other)

    if host.other["overlaps"]:
        host.companion = asyncio.create_task(beside())
        await world.call(START, {})
    else:
        await executor.run(host.other["request"], other)
    return await executor.run(request, world)


def _run_blocking(executor: Any, request: State, world: Any, host: HostedRun) -> Json:
    other = _BlockingOther(world)

    def beside() -> None:
        with _watched(host):
            other.call(START, {})
            executor.run(host.other["request"], other)

    if host.other["overlaps"]:
        threading.Thread(target=beside, daemon=True).start()
        world.call(START, {})
    else:
        executor.run(host.other["request"], other)
    return executor.run(request, world)
