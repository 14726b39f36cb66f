"""The caller's side of a pause: puts an engine's questions to the world, each of them once."""

import asyncio
from collections.abc import Hashable, Mapping
from typing import Any, Generic, TypeVar

from joincheck import World

Key = TypeVar("Key", bound=Hashable)


class Questions(Generic[Key]):
    """A key is whatever the engine tells its questions apart by."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._open: dict[tuple[Key, str], asyncio.Task[dict[str, Any]]] = {}

    async def answers(self, pending: Mapping[Key, str]) -> dict[Key, Any]:
        """Given the name of each question that the engine waits on, wait for at least one."""
        for key, name in pending.items():
            if (key, name) not in self._open:
                self._open[key, name] = asyncio.create_task(self._world.call(name, {}))
        waiting = [self._open[each] for each in pending.items()]
        await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
        done = [each for each in pending.items() if self._open[each].done()]
        return {key: self._open.pop((key, name)).result()["answer"] for key, name in done}
