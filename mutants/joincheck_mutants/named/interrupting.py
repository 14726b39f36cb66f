"""Mistakes after the caller cancels, or the policy changes."""

import asyncio
from dataclasses import replace

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Decision, Node
from joincheck_reference.interpreter import Reason
from joincheck_reference.values import Json, State, Writes


class _Cancelling(FurtherMutant):
    features = {"cancel", "retries", "max_parallel"}


class _Authorizing(FurtherMutant):
    features = {"authority", "retries", "max_parallel", "optional"}


class IgnoresCancellation(_Cancelling):
    breaks = "cancellation"

    def cancelled(self) -> None:
        pass


class OnlyMarksTheRunAsCancelled(_Cancelling):
    breaks = "cancellation"

    def cancelled(self) -> None:
        self.stops.add(Reason.CANCELLED)


class CancellationLooksLikeAFailure(_Cancelling):
    breaks = "cancellation"

    def decide(self, state: State) -> Decision:
        decision = super().decide(state)
        return Decision.BLOCKED if decision == Decision.CANCELLED else decision


class _Draining(_Cancelling):
    """Lets steps in flight finish, and starts no other node."""

    def cancelled(self) -> None:
        self.stops.add(Reason.CANCELLED)

    async def perform(self, node: Node) -> None:
        if not self.stops:
            await super().perform(node)


class RetriesOutliveACancellation(_Draining):
    breaks = "cancellation"
    subtle = True


class ReleasesIfTheLastStepFinishesAnyway(_Draining):
    breaks = "cancellation"
    subtle = True
    features = {"cancel"}

    def decide(self, state: State) -> Decision:
        if len(self.succeeded) == len(self.plan.order):
            self.stops.clear()
        return super().decide(state)


class AbandonsStepsInFlight(_Cancelling):
    breaks = "cancel-drain"

    async def call(self, node: Node) -> Writes:
        return await asyncio.shield(super().call(node))


class LateResultsReachTheCancelledState(_Cancelling):
    breaks = "cancel-final"

    def record_late(self, node: Node, writes: Writes) -> None:
        if self.stops:
            self.request.update(writes)


class ALateResultReopensTheRun(_Cancelling):
    breaks = "cancel-final"
    subtle = True

    def record_late(self, node: Node, writes: Writes) -> None:
        if self.stops:
            self.late = asyncio.create_task(self.world.release(self.request | dict(writes)))


class TrustsWhatWasCompiled(_Authorizing):
    breaks = "revocation"

    def is_authorized(self, node: Node) -> bool:
        return True


class AsksOncePerRun(_Authorizing):
    breaks = "revocation"

    def is_authorized(self, node: Node) -> bool:
        return bool(self.started) or super().is_authorized(node)


class RetriesNeedNoAuthority(_Authorizing):
    breaks = "revocation"
    subtle = True

    def is_authorized(self, node: Node) -> bool:
        return node.id in self.started or super().is_authorized(node)


class AsksBeforeWaitingForAWorker(_Authorizing):
    breaks = "revocation"
    subtle = True

    async def perform(self, node: Node) -> None:
        vars(self)[f"may {node.id}"] = self.graph.policy and super().is_authorized(node)
        await super().perform(node)

    def is_authorized(self, node: Node) -> bool:
        return vars(self).pop(f"may {node.id}", False) or super().is_authorized(node)


class FollowsTheLatestRevision(_Authorizing):
    breaks = "pinned-revision"

    def is_authorized(self, node: Node) -> bool:
        answer: Json = self.world.authorize(self.graph.policy)
        self.graph = replace(self.graph, policy=answer["latest"])
        return bool(answer["allowed"])


class ANewerRevisionStopsTheRun(_Authorizing):
    breaks = "pinned-revision"

    def is_authorized(self, node: Node) -> bool:
        return bool(self.world.authorize(self.graph.policy)["latest"] == self.graph.policy)
