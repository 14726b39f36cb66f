"""A held run is handed to an owner, until that owner resolves it or it expires."""

import asyncio

from ..interpreter import Decision
from ..values import Json, State
from .core import CoreExecutor


class Holding(CoreExecutor):
    async def conclude(self, state: State) -> Json:
        result = await super().conclude(state)
        if result["decision"] == Decision.HELD:
            self.open_hold(**self.graph.hold)
        return result

    def open_hold(self, owner: str, expires_ms: int) -> None:
        self.world.open_hold(owner, expires_ms)
        self.world.on_resolution(self.close_hold)
        loop = asyncio.get_running_loop()
        self.expiry = loop.call_later(expires_ms / 1000, self.close_hold, "expired")

    def close_hold(self, resolution: str) -> None:
        if not self.expiry.cancelled():  # whichever comes second finds the hold closed
            self.expiry.cancel()
            self.world.close_hold(resolution)
