"""What stands between a node's dependencies settling and its first attempt."""

import asyncio

from .. import interpreter, invariants, routing, states
from ..model import INPUT, OUTPUT, Node
from ..unfolding import input_checks
from ..values import Json, State
from .core import CoreExecutor, RunStopped


class Phased(CoreExecutor):
    opening: asyncio.Task[None] | None = None

    def prepare(self) -> None:
        super().prepare()
        self.input_checks = input_checks(self.plan.order)

    async def perform(self, node: Node) -> None:
        if node.phase == OUTPUT:
            await self.pass_input_boundary()
        await super().perform(node)

    async def release(self, state: State) -> Json:
        await self.pass_input_boundary()
        return await super().release(state)

    async def pass_input_boundary(self) -> None:
        if checks := self.input_checks:
            self.opening = self.opening or asyncio.create_task(self.open_input_boundary(checks))
            await self.opening

    async def open_input_boundary(self, checks: list[Node]) -> None:
        if interpreter.objections(self.plan, self.profile, self.endings):
            raise RunStopped
        state = states.state_after(self.plan, self.request, self.endings, checks)
        await self.world.release(state, boundary=INPUT)


class Grouped(CoreExecutor):
    async def perform(self, node: Node) -> None:
        if self.comes_after_a_broken_group(node):
            raise RunStopped
        await super().perform(node)

    def comes_after_a_broken_group(self, node: Node) -> bool:
        broken = invariants.broken_groups(self.plan, self.endings)
        return any(invariants.follows_group(self.plan, node, group) for group in broken)


class Routing(CoreExecutor):
    """Conditions, and the laps of loops."""

    async def perform(self, node: Node) -> None:
        if self.is_skipped(node):
            self.skipped.add(node.id)
        else:
            await super().perform(node)

    def is_skipped(self, node: Node) -> bool:
        return routing.is_skipped(self.plan, self.request, self.endings, node)


class Wired(CoreExecutor):
    async def perform(self, node: Node) -> None:
        if node.wired:
            await super().perform(node)
        else:
            self.fail(node)
