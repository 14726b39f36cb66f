"""For engines whose runs are cancelled as any other asyncio work is."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from joincheck import World

Result = TypeVar("Result")


def cancellable(run: Awaitable[Result], world: World) -> Awaitable[Result]:
    """The run as a task that the caller can cancel."""
    task = asyncio.ensure_future(run)
    world.on_cancel(task.cancel)
    return task
