"""Accounts for a run in a receipt and a trace, and records apart what arrives after them."""

from uuid import uuid4

from .. import receipts
from ..model import Node
from ..values import Json, State, Writes
from .core import CoreExecutor


class Receipted(CoreExecutor):
    def prepare(self) -> None:
        super().prepare()
        self.started: set[str] = set()
        self.concluded = False

    async def call(self, node: Node) -> Writes:
        self.started.add(node.id)
        writes = await super().call(node)
        if self.concluded:
            self.record_late(node, writes)
        return writes

    def record_late(self, node: Node, writes: Writes) -> None:
        self.world.record_late(node.step)

    async def conclude(self, state: State) -> Json:
        self.concluded = True
        details = self.details()
        result = await super().conclude(state)
        summary = receipts.summary(self.plan, self.profile, result["decision"], state)
        receipt = summary | {"execution_id": uuid4().hex} | details
        trace = receipts.trace(self.graph, self.reason, details["steps"])
        return result | {"receipt": receipt, "trace": trace}

    def details(self) -> Json:
        return receipts.details(self.plan, self.profile, self.endings, self.started)
