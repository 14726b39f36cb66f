"""One budget for the whole request: reserved before work starts, and reconciled at the end."""

from ..budgeting import fan_out
from ..interpreter import Reason
from ..model import Node
from ..values import Json, State, Writes
from .core import CoreExecutor


class Metered(CoreExecutor):
    def prepare(self) -> None:
        super().prepare()
        self.reserved = self.used = 0
        self.admitted: set[str] = set()
        self.called: set[str] = set()
        self.reconciled = False

    async def call(self, node: Node) -> Writes:
        if self.graph.budget is not None:
            self.pay(node, self.graph.budget)
        return await super().call(node)

    def pay(self, node: Node, budget: int) -> None:
        unpaid = self.unpaid(node)
        units = sum(each.cost for each in unpaid)
        if self.reconciled or self.reserved + units > budget:
            self.deny(node, Reason.BUDGET)
        self.world.reserve(units)
        self.reserved += units
        self.used += node.cost
        self.admitted.update(each.id for each in unpaid)
        self.called.add(node.id)

    def unpaid(self, node: Node) -> list[Node]:
        """A retry pays for itself. The first of a fan-out pays for all of it."""
        if node.id in self.called:
            return [node]
        return [each for each in fan_out(self.plan, node) if each.id not in self.admitted]

    async def conclude(self, state: State) -> Json:
        if self.graph.budget is not None:
            self.reconcile()
        return await super().conclude(state)

    def reconcile(self) -> None:
        self.reconciled = True
        self.world.reconcile(used=self.used, unused=self.reserved - self.used)
