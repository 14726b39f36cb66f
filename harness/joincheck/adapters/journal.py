"""Makes an engine's in-memory store outlive a crash: each write to it is kept, and made again."""

import pickle
from base64 import b64decode, b64encode
from itertools import count
from typing import Any

from joincheck import World


class Journal:
    def __init__(self, world: World) -> None:
        saved = (world.saved[str(index)] for index in range(len(world.saved)))
        self.recovered: list[Any] = [pickle.loads(b64decode(each)) for each in saved]
        """What earlier instances appended, in order."""
        self._world, self._indexes = world, count(len(self.recovered))

    def append(self, entry: object) -> None:
        """One entry is one save, so a crash cannot tear it."""
        self._world.save(str(next(self._indexes)), b64encode(pickle.dumps(entry)).decode())
