"""Under `declaration_order`, branches are heard in the order declared, and not as they end."""

import asyncio

from ..interpreter import Profile
from .core import CoreExecutor


class Branched(CoreExecutor):
    async def join(self, tasks: list[asyncio.Task[None]]) -> None:
        if self.graph.branches and self.profile == Profile.DECLARATION_ORDER:
            for task in tasks:
                await task
        else:
            await super().join(tasks)
