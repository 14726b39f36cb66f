"""The worlds that an adapter gets in real time. Any thread may call them."""

import asyncio
from typing import TYPE_CHECKING, Any

from joincheck.running.history import FINAL_BOUNDARY
from joincheck.transports.world import BaseWorld
from joincheck_reference.values import State

if TYPE_CHECKING:
    from joincheck.transports.realtime import ThreadRun  # noqa: F401


class BlockingWorld(BaseWorld["ThreadRun"]):
    """For a plain `def run`. As `World`, but nothing is awaited."""

    def call(self, node: str, inputs: State) -> dict[str, Any]:
        attempt, opened = self._run.enter(node, inputs)
        opened.result()
        return self._run.leave(attempt)

    def release(
        self, state: State, *, boundary: str = FINAL_BOUNDARY, key: str | None = None
    ) -> None:
        with self._run.recording() as live:
            if live:
                self._run.release(state, boundary, key)


class AwaitableWorld(BaseWorld["ThreadRun"]):
    """For an `async def run` that needs a real event loop."""

    async def call(self, node: str, inputs: State) -> dict[str, Any]:
        attempt, opened = self._run.enter(node, inputs)
        answered = asyncio.wrap_future(opened)
        while not answered.done():
            try:
                await asyncio.shield(answered)
            except asyncio.CancelledError:
                with self._run.recording() as live:
                    if live:
                        self._run.witness.cancel(attempt)
                if not (live and attempt.persists):
                    raise
        return self._run.leave(attempt)

    async def release(
        self, state: State, *, boundary: str = FINAL_BOUNDARY, key: str | None = None
    ) -> None:
        BlockingWorld(self._run).release(state, boundary=boundary, key=key)
        await asyncio.sleep(0)
