"""What a caller has besides the result: a stream, a stored status, and further runs."""

from typing import Any

from ..model import CHECK, CHUNK, Node
from ..values import Json, State, Writes
from .core import CoreExecutor


class Streaming(CoreExecutor):
    def prepare(self) -> None:
        super().prepare()
        self.unsent = [node for node in self.plan.order if node.stream == CHUNK]

    def succeed(self, node: Node, writes: Writes) -> None:
        super().succeed(node, writes)
        if node.stream and self.checks_passed():
            self.flush()

    def flush(self) -> None:
        for chunk in [each for each in self.unsent if each.id in self.succeeded]:
            self.unsent.remove(chunk)
            self.emit(chunk)

    def checks_passed(self) -> bool:
        return all(node.id in self.succeeded for node in self.plan.order if node.stream == CHECK)

    def emit(self, node: Node) -> None:
        self.world.emit(node.step, self.succeeded[node.id])


class Tracked(CoreExecutor):
    def prepare(self) -> None:
        super().prepare()
        self.store_status("running")

    async def conclude(self, state: State) -> Json:
        result = await super().conclude(state)
        self.store_status(result["decision"])
        return result

    def store_status(self, status: str) -> None:
        if "status" in self.features:
            self.world.store_status(status)


class Reusable(CoreExecutor):
    """All that it knows of a run is on the instance, so each further run gets one of its own."""

    is_taken = False

    async def run(self, request: State, world: Any) -> Json:
        if self.is_taken:
            return await self.successor().run(request, world)
        self.is_taken = True
        return await super().run(request, world)

    def successor(self) -> CoreExecutor:
        return type(self)(self.compiled.document)
