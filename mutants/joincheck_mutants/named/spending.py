"""Mistakes in the deadline and the budget of a whole request."""

from dataclasses import replace

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Node
from joincheck_reference.values import Writes


class _Timed(FurtherMutant):
    features = {"deadline", "retries", "optional"}

    def restart_the_clock(self) -> None:
        if self.graph.deadline_ms:
            self.deadline.cancel()
            self.expire_in(self.graph.deadline_ms / 1000)


class _Paying(FurtherMutant):
    features = {"budget", "retries", "max_parallel"}


class NoDeadline(_Timed):
    breaks = "deadline"

    def expired(self) -> None:
        pass


class EachNodeGetsAFreshDeadline(_Timed):
    breaks = "deadline"

    async def perform(self, node: Node) -> None:
        self.restart_the_clock()
        await super().perform(node)


class EachRetryGetsAFreshDeadline(_Timed):
    breaks = "deadline"
    subtle = True

    async def call(self, node: Node) -> Writes:
        if node.id in self.started:
            self.restart_the_clock()
        return await super().call(node)


class DeadlineInWholeSeconds(_Timed):
    breaks = "deadline"
    subtle = True

    def expire_in(self, seconds: float) -> None:
        super().expire_in(int(seconds))


class DeadlineSparesOptionalNodes(_Timed):
    breaks = "deadline"
    subtle = True

    def expired(self) -> None:
        if not all(self.endings.has_settled(n.id) for n in self.plan.order if n.required):
            super().expired()


class ReservesWhateverIsAsked(_Paying):
    breaks = "budget"

    def pay(self, node: Node, budget: int) -> None:
        super().pay(node, 10**9)


class RetriesAreFree(_Paying):
    breaks = "budget"
    subtle = True

    def unpaid(self, node: Node) -> list[Node]:
        return [] if node.id in self.called else super().unpaid(node)


class StartsHalfAFanOut(_Paying):
    breaks = "budget"
    subtle = True

    def unpaid(self, node: Node) -> list[Node]:
        return [node]


class EveryNodeCostsOne(_Paying):
    breaks = "budget"

    def unpaid(self, node: Node) -> list[Node]:
        return [replace(each, cost=1) for each in super().unpaid(node)]


class BillsAllThatWasReserved(_Paying):
    breaks = "reconciliation"
    subtle = True

    def reconcile(self) -> None:
        self.used = self.reserved
        super().reconcile()


class BillsOnlyWhatSucceeded(_Paying):
    breaks = "reconciliation"

    def reconcile(self) -> None:
        self.used = sum(node.cost for node in self.plan.order if node.id in self.succeeded)
        super().reconcile()


class StoppedRunsKeepTheirReservation(_Paying):
    breaks = "reconciliation"

    def reconcile(self) -> None:
        if not self.failed:
            super().reconcile()
