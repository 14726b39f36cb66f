"""Mistakes in what a caller who streams receives, and when."""

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Node, states
from joincheck_reference.model import CHECK, CHUNK
from joincheck_reference.values import Json, State, Writes


class _Streaming(FurtherMutant):
    features = {"streaming"}


class ChunksDoNotWaitForChecks(_Streaming):
    breaks = "stream-gate"

    def checks_passed(self) -> bool:
        return True


class TheFirstCheckToPassOpensTheStream(_Streaming):
    breaks = "stream-gate"
    subtle = True

    def checks_passed(self) -> bool:
        passed = any(self.plan.nodes[name].stream == CHECK for name in self.succeeded)
        return passed or super().checks_passed()


class TheBufferIsFlushedInFinally(_Streaming):
    breaks = "stream-gate"

    async def conclude(self, state: State) -> Json:
        self.flush()
        return await super().conclude(state)


class ChecksAreStreamedToo(_Streaming):
    breaks = "stream-gate"

    def prepare(self) -> None:
        super().prepare()
        self.unsent = [node for node in self.plan.order if node.stream]


class OnlyAChunkFlushesTheBuffer(_Streaming):
    breaks = "stream-result"

    def succeed(self, node: Node, writes: Writes) -> None:
        self.latest = node
        super().succeed(node, writes)

    def flush(self) -> None:
        if self.latest.stream == CHUNK:
            super().flush()


class EachChunkIsTheWholeState(_Streaming):
    breaks = "stream-result"

    def emit(self, node: Node) -> None:
        state = states.merge(self.graph, self.view(node), [self.succeeded[node.id]])
        self.world.emit(node.step, state)


class TheBufferIsAStack(_Streaming):
    breaks = "stream-result"
    subtle = True

    def prepare(self) -> None:
        super().prepare()
        self.unsent.reverse()


class TheBufferKeepsAFailedAttempt(_Streaming):
    breaks = "stream-result"
    features = {"streaming", "retries"}
    subtle = True
    drafts: tuple[tuple[Node, Writes], ...] = ()

    async def call(self, node: Node) -> Writes:
        try:
            return await super().call(node)
        except self.world.StepFailed as error:
            self.drafts += ((node, error.writes),)
            raise

    def emit(self, node: Node) -> None:
        for writes in (writes for writer, writes in self.drafts if writer is node):
            self.world.emit(node.step, writes)
        super().emit(node)


class StreamingConsumesTheWrites(_Streaming):
    breaks = "stream-result"

    def emit(self, node: Node) -> None:
        super().emit(node)
        self.succeeded[node.id] = {}
