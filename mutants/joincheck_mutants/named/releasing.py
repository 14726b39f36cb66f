"""Mistakes in when, and how often, the result goes out."""

import asyncio

from joincheck_mutants.named.base import Mutant
from joincheck_reference import Decision, Node, states
from joincheck_reference.values import Json, State, Writes


class ReleasesAfterTheFirstNode(Mutant):
    breaks = "release-gate"

    def awaited(self) -> list[Node]:
        return super().awaited()[:1]


class WaitsOnlyForRequiredNodes(Mutant):
    breaks = "release-gate"

    def awaited(self) -> list[Node]:
        return [node for node in self.plan.order if node.required]


class WaitsOnlyForTheDeepestNodes(Mutant):
    breaks = "release-gate"
    subtle = True

    def awaited(self) -> list[Node]:
        deepest = max(self.plan.depth[node.id] for node in super().awaited())
        return [node for node in super().awaited() if self.plan.depth[node.id] == deepest]


class FailsOpen(Mutant):
    breaks = "release-gate"

    def decide(self, state: State) -> Decision:
        self.cancel_nodes()
        self.failed.clear()
        return super().decide(state)


class StopsWaitingAfterAMinute(Mutant):
    breaks = "release-gate"

    async def run_nodes(self) -> None:
        await asyncio.wait([asyncio.create_task(super().run_nodes())], timeout=60)


class WaitsForDetachedNodes(Mutant):
    breaks = "prompt-release"

    async def release(self, state: State) -> Json:
        await asyncio.wait(self.tasks.values())
        return await super().release(state)


class GivesDetachedNodesAMoment(Mutant):
    breaks = "prompt-release"
    subtle = True

    async def release(self, state: State) -> Json:
        await asyncio.wait(self.tasks.values(), timeout=0.05)
        return await super().release(state)


class ReleasesTwice(Mutant):
    breaks = "release-final"

    async def release(self, state: State) -> Json:
        await self.world.release(state)
        return await super().release(state)


class ReleasesAgainForADetachedResult(Mutant):
    breaks = "release-final"

    async def activate(self, node: Node) -> None:
        await super().activate(node)
        if not node.wait and hasattr(self, "released"):
            await self.world.release(self.released)

    async def release(self, state: State) -> Json:
        self.released = state
        return await super().release(state)


class LateWritesReachTheReleasedState(Mutant):
    breaks = "release-final"

    async def release(self, state: State) -> Json:
        self.live = state
        return await super().release(state)

    def succeed(self, node: Node, writes: Writes) -> None:
        super().succeed(node, writes)
        if hasattr(self, "live"):
            self.live.update(states.merge(self.graph, self.live, [writes]))


class LateAppendsReachTheReleasedList(Mutant):
    """Releases a shallow copy."""

    breaks = "release-final"
    subtle = True

    async def release(self, state: State) -> Json:
        self.live = state
        return await super().release(dict(state))

    def succeed(self, node: Node, writes: Writes) -> None:
        super().succeed(node, writes)
        for path in writes.keys() & self.graph.reducers:
            if isinstance(items := getattr(self, "live", {}).get(path), list):
                items += writes[path]


class ClearsTheStateTenMinutesLater(Mutant):
    breaks = "release-final"

    async def release(self, state: State) -> Json:
        asyncio.get_running_loop().call_later(600, state.clear)
        return await super().release(state)


class ChecksPostconditionsAfterRelease(Mutant):
    breaks = "release-final"

    async def run_nodes(self) -> None:
        await super().run_nodes()
        if self.decide(self.combine()) == Decision.INVALID:
            await self.world.release(self.combine())
