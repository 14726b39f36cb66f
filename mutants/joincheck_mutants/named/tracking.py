"""Mistakes in the status that is stored for a run."""

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Decision, Node
from joincheck_reference.values import State, Writes


class _Tracking(FurtherMutant):
    features = {"status"}


class EachStepStoresRunningAsItEnds(_Tracking):
    breaks = "stored-status"
    subtle = True

    async def perform(self, node: Node) -> None:
        try:
            await super().perform(node)
        finally:
            self.store_status("running")


class AnyLastNodeStoresSuccess(_Tracking):
    breaks = "stored-status"

    def succeed(self, node: Node, writes: Writes) -> None:
        super().succeed(node, writes)
        if not any(node.id in each.depends_on for each in self.plan.order):
            self.store_status(Decision.RELEASED)


class AStoppedRunStaysRunning(_Tracking):
    breaks = "stored-status"

    def store_status(self, status: str) -> None:
        if status in ("running", Decision.RELEASED):
            super().store_status(status)


class SuccessIsStoredBeforeTheMerge(_Tracking):
    breaks = "stored-status"

    def combine(self) -> State:
        if not self.failed:
            self.store_status(Decision.RELEASED)
        return super().combine()


class ACancelledRunIsStoredAsFailed(_Tracking):
    breaks = "stored-status"
    features = {"status", "cancel"}

    def store_status(self, status: str) -> None:
        super().store_status(Decision.BLOCKED if status == Decision.CANCELLED else status)
