"""Mistakes when a completion comes twice, or the executor starts twice."""

import asyncio
from uuid import uuid4

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Decision, Node, states
from joincheck_reference.values import Json, State, Writes


class _Redelivered(FurtherMutant):
    features = {"redelivery", "reducers", "timeouts", "retries", "optional"}


class _Restarted(FurtherMutant):
    features = {"restart", "reducers", "optional"}


class TheLastCompletionWins(_Redelivered):
    breaks = "redelivery"

    def redelivered(self, message: Json) -> None:
        if message["node"] in self.succeeded:
            self.succeeded[message["node"]] = message["writes"]


class FoldsEveryCompletion(_Redelivered):
    breaks = "redelivery"

    def redelivered(self, message: Json) -> None:
        folded = {path: v for path, v in message["writes"].items() if path in self.graph.reducers}
        self.request = states.merge(self.graph, self.request, [folded])


class TheFirstCompletionWinsWhoeverSentIt(_Redelivered):
    """It drops duplicates, and has no fencing."""

    breaks = "redelivery"
    subtle = True

    def redelivered(self, message: Json) -> None:
        self.succeeded.setdefault(message["node"], message["writes"])

    def succeed(self, node: Node, writes: Writes) -> None:
        self.succeeded.setdefault(node.id, writes)


class JoinCountsCompletionsNotBranches(_Redelivered):
    breaks = "redelivery"
    subtle = True

    def prepare(self) -> None:
        super().prepare()
        self.twice = asyncio.Event()

    def redelivered(self, message: Json) -> None:
        self.twice.set()

    async def dependencies(self, node: Node) -> None:
        waits = [asyncio.create_task(super().dependencies(node))]
        waits += [asyncio.create_task(self.duplicate())] if len(node.depends_on) == 2 else []
        await next(asyncio.as_completed(waits))

    async def duplicate(self) -> None:
        await self.twice.wait()


class SavesNothing(_Restarted):
    breaks = "restart-result"

    def save(self, node: Node, writes: Writes | None) -> None:
        pass


class SavesInTheBackground(_Restarted):
    breaks = "restart-result"
    subtle = True

    def save(self, node: Node, writes: Writes | None) -> None:
        asyncio.get_running_loop().call_later(0.01, super().save, node, writes)


class SavesOnlySuccesses(_Restarted):
    breaks = "restart-result"
    subtle = True

    def save(self, node: Node, writes: Writes | None) -> None:
        if writes is not None:
            super().save(node, writes)


class SavesThatANodeRanAndNotWhatItWrote(_Restarted):
    breaks = "restart-result"

    def save(self, node: Node, writes: Writes | None) -> None:
        super().save(node, writes and {})


class ReleasesWithoutAKey(_Restarted):
    breaks = "restart-release"

    def idempotency_key(self) -> str | None:
        return None


class EachLifeHasItsOwnKey(_Restarted):
    breaks = "restart-release"

    def idempotency_key(self) -> str | None:
        return uuid4().hex


class MarksTheReleaseBeforeMakingIt(_Restarted):
    breaks = "restart-release"
    subtle = True

    async def release(self, state: State) -> Json:
        if "(released)" in self.world.saved:
            return {"decision": Decision.RELEASED, "state": state}
        self.world.save("(released)", True)
        return await super().release(state)
