"""Mistakes in a join that starts at the first arrival."""

import asyncio

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Node
from joincheck_reference.model import Kind


class _Racing(FurtherMutant):
    features = {"any_join"}


class AnAnyJoinRunsForEveryArrival(_Racing):
    breaks = "any-join"

    async def perform(self, node: Node) -> None:
        await super().perform(node)
        if node.any_join:
            await asyncio.wait(self.arrivals(node))
            await super().perform(node)


class AnAnyJoinWaitsForEveryBranch(_Racing):
    breaks = "any-join"
    subtle = True

    async def first_arrival(self, node: Node) -> None:
        await asyncio.wait(self.arrivals(node))


class TheWinnerCancelsWhateverIsRunning(_Racing):
    breaks = "any-join"

    async def first_arrival(self, node: Node) -> None:
        await super().first_arrival(node)
        for other in self.plan.order:
            if self.plan.unordered(node, other):
                self.tasks[other.id].cancel()


class ALateLoserWinsTheNextLap(_Racing):
    breaks = "any-join"
    features = {"any_join", "loops"}
    subtle = True

    def arrivals(self, node: Node) -> list[asyncio.Task[None]]:
        earlier = (e for e in self.plan.order if e.kind is Kind.ARRIVAL and e.lap < node.lap)
        tasks = (self.tasks[each.id] for each in earlier)
        return super().arrivals(node) + [task for task in tasks if not task.done()]
