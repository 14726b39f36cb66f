"""One accepted result for each node and one release, whatever is repeated."""

from ..interpreter import Decision
from ..model import Node
from ..values import Json, State, Writes
from .core import CoreExecutor


class Durable(CoreExecutor):
    """Saves each ending before anything can act on it, and replays those after a restart."""

    async def perform(self, node: Node) -> None:
        if node.id not in self.world.saved:
            await super().perform(node)
        elif (writes := self.world.saved[node.id]) is None:
            self.fail(node)
        else:
            self.succeed(node, writes)

    def succeed(self, node: Node, writes: Writes) -> None:
        self.save(node, writes)
        super().succeed(node, writes)

    def fail(self, node: Node) -> None:
        self.save(node, None)
        super().fail(node)

    def save(self, node: Node, writes: Writes | None) -> None:
        if self.graph.durable:
            self.world.save(node.id, writes)

    async def release(self, state: State) -> Json:
        # No record can tell whether a crash came just before a release or just after it.
        await self.world.release(state, key=self.idempotency_key())
        return {"decision": Decision.RELEASED, "state": state}

    def idempotency_key(self) -> str | None:
        return self.graph.id


class Fenced(CoreExecutor):
    """Only the call that holds a node's lease can settle it. Other completions are evidence."""

    def prepare(self) -> None:
        super().prepare()
        self.world.on_redelivery(self.redelivered)

    def redelivered(self, message: Json) -> None:
        self.world.record_late(message["node"])
