"""The parts that maps, pauses and races unfold into. Handlers and subgraphs need no layer."""

import asyncio

from .. import parts, racing
from ..model import Kind, Node
from ..values import Json, Writes, clone, freeze, thaw
from .core import CoreExecutor


class Mapping(CoreExecutor):
    async def perform(self, node: Node) -> None:
        if node.kind is Kind.COLLECTOR:
            self.succeed(node, self.collect(node))
        else:
            await super().perform(node)

    def collect(self, node: Node) -> Writes:
        return parts.results(self.plan, self.request, self.endings, node)

    def inputs(self, node: Node) -> Json:
        inputs = super().inputs(node)
        return inputs | clone(self.extra_inputs(node)) if node.part or node.asks else inputs

    def extra_inputs(self, node: Node) -> Json:
        return parts.extra_inputs(self.plan, self.request, self.endings, node)


class Pausing(CoreExecutor):
    """Only what depends on a question waits for it."""

    async def perform(self, node: Node) -> None:
        if node.kind is Kind.QUESTION:
            self.resume(node, await self.ask(node))
        else:
            await super().perform(node)

    async def ask(self, question: Node) -> Writes:
        reply: Writes = await self.world.call(question.step, {})
        return reply

    def resume(self, question: Node, reply: Writes) -> None:
        if self.graph.reload:
            restored = thaw(self.checkpoint())
            self.succeeded.clear()
            self.succeeded.update(restored)
        self.succeed(question, reply)

    def checkpoint(self) -> bytes:
        return freeze(self.succeeded)


class Racing(CoreExecutor):
    async def dependencies(self, node: Node) -> None:
        await super().dependencies(node)
        if node.any_join:
            await self.first_arrival(node)

    async def first_arrival(self, node: Node) -> None:
        await asyncio.wait(self.arrivals(node), return_when=asyncio.FIRST_COMPLETED)

    def arrivals(self, node: Node) -> list[asyncio.Task[None]]:
        return [self.tasks[each.id] for each in racing.arrivals(self.plan.order, node)]
