"""Mistakes in when a node starts."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext, suppress

from joincheck_mutants.named.base import Mutant
from joincheck_reference import Node
from joincheck_reference.executor.core import RunStopped

Slots = AbstractAsyncContextManager[object]


class StartsAfterAnyDependency(Mutant):
    breaks = "dependency-order"

    async def dependencies(self, node: Node) -> None:
        for first in asyncio.as_completed([self.tasks[name] for name in node.depends_on]):
            return await first
        return None


class WaitsOnlyForTheLastDependency(Mutant):
    breaks = "dependency-order"
    subtle = True

    async def dependencies(self, node: Node) -> None:
        for name in node.depends_on[-1:]:
            await self.tasks[name]


class JoinFiresOncePerEdge(Mutant):
    breaks = "dependency-order"

    async def activate(self, node: Node) -> None:
        for _ in node.depends_on or [None]:
            await super().activate(node)


class JoinFiresTwiceIfBranchesEndTogether(Mutant):
    """Each branch counts itself in, awaits, and only then looks whether it was the last."""

    breaks = "dependency-order"
    subtle = True

    async def dependencies(self, node: Node) -> None:
        arrived = []

        async def arrive(name: str) -> bool:
            await self.tasks[name]
            arrived.append(name)
            await asyncio.sleep(0)
            return len(arrived) == len(node.depends_on)

        if sum(await asyncio.gather(*map(arrive, node.depends_on))) > 1:
            with suppress(self.world.StepFailed, TimeoutError):
                await self.attempt(node)


class RunsBelowAFailure(Mutant):
    breaks = "dependency-order"

    async def dependencies(self, node: Node) -> None:
        for name in node.depends_on:
            with suppress(RunStopped):
                await self.tasks[name]

    async def run_nodes(self) -> None:
        await super().run_nodes()
        await asyncio.gather(*(self.tasks[n.id] for n in self.awaited()), return_exceptions=True)


class DetachedNodesStartAtOnce(Mutant):
    breaks = "dependency-order"

    async def dependencies(self, node: Node) -> None:
        if node.wait:
            await super().dependencies(node)


class IgnoresTheParallelCeiling(Mutant):
    breaks = "max-parallel"

    def make_slots(self) -> Slots:
        return nullcontext()


class RelaxedParallelCeiling(Mutant):
    breaks = "max-parallel"

    def make_slots(self) -> Slots:
        limit = self.graph.max_parallel
        return nullcontext() if limit is None else asyncio.Semaphore(limit + 1)


class OneCeilingPerDepth(Mutant):
    breaks = "max-parallel"
    subtle = True

    def make_slots(self) -> Slots:
        self.by_depth: dict[int, Slots] = {}
        return nullcontext()

    def slot(self, node: Node) -> Slots:
        if not node.wait:
            return nullcontext()
        return self.by_depth.setdefault(self.plan.depth[node.id], super().make_slots())


class RetriesSkipTheQueue(Mutant):
    breaks = "max-parallel"
    subtle = True

    def make_slots(self) -> Slots:
        self.tried: set[str] = set()
        return super().make_slots()

    def slot(self, node: Node) -> Slots:
        is_retry = node.id in self.tried
        self.tried.add(node.id)
        return nullcontext() if is_retry else super().slot(node)


class DetachedStepsKeepAWorker(Mutant):
    breaks = "termination"
    subtle = True

    def slot(self, node: Node) -> Slots:
        return self.slots


class TakesAWorkerBeforeItsDependenciesEnd(Mutant):
    breaks = "termination"

    async def dependencies(self, node: Node) -> None:
        await asyncio.sleep(0 if node.depends_on else 0.001)
        async with self.slot(node):
            await super().dependencies(node)
