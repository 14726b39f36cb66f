"""What ends a run from outside: its caller, its deadline, and the loss of its authority."""

import asyncio

from ..interpreter import Reason
from ..model import Node
from ..values import Writes
from .core import CoreExecutor


class Cancellable(CoreExecutor):
    def prepare(self) -> None:
        super().prepare()
        self.world.on_cancel(self.cancelled)

    def cancelled(self) -> None:
        self.stop(Reason.CANCELLED)


class Deadlined(CoreExecutor):
    def prepare(self) -> None:
        super().prepare()
        if self.graph.deadline_ms is not None:
            self.expire_in(self.graph.deadline_ms / 1000)

    def expire_in(self, seconds: float) -> None:
        self.deadline = asyncio.get_running_loop().call_later(seconds, self.expired)

    def expired(self) -> None:
        self.stop(Reason.DEADLINE)


class Authorized(CoreExecutor):
    async def call(self, node: Node) -> Writes:
        # Asked for each attempt, and only once it has a worker: any wait could outlast the answer.
        if self.graph.policy is not None and not self.is_authorized(node):
            self.deny(node, Reason.REVOKED)
        return await super().call(node)

    def is_authorized(self, node: Node) -> bool:
        allowed: bool = self.world.authorize(self.graph.policy)["allowed"]
        return allowed
