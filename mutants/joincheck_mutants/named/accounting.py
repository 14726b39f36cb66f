"""Mistakes in receipts, traces and the record of late results."""

import asyncio

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Node, Profile, state_hash
from joincheck_reference.values import Json, State, Writes


class _Accounting(FurtherMutant):
    features = {"receipt", "nested_paths", "reducers", "detached"}

    async def conclude(self, state: State) -> Json:
        result = await super().conclude(state)
        self.amend(result["receipt"], result["trace"])
        return result

    def amend(self, receipt: Json, trace: Json) -> None:
        pass


class HashesTheRequestAsTheResult(_Accounting):
    breaks = "receipt"

    def amend(self, receipt: Json, trace: Json) -> None:
        receipt["combined_state_hash"] = receipt["combined_state_hash"] and state_hash(self.request)


class ListsOnlyTheStepsThatRan(_Accounting):
    breaks = "receipt"

    def amend(self, receipt: Json, trace: Json) -> None:
        receipt["steps"] = [each for each in receipt["steps"] if each["id"] in self.started]


class EveryConflictIsExact(_Accounting):
    breaks = "receipt"

    def amend(self, receipt: Json, trace: Json) -> None:
        receipt["conflicts"] = [each | {"kind": "exact"} for each in receipt["conflicts"]]


class MergesWithoutRecordingTheConflict(_Accounting):
    breaks = "receipt"
    profile = Profile.DECLARATION_ORDER

    def amend(self, receipt: Json, trace: Json) -> None:
        receipt["conflicts"] = []


class RecordsTheLoserAsTheWinner(_Accounting):
    breaks = "receipt"
    profile = Profile.DECLARATION_ORDER

    def amend(self, receipt: Json, trace: Json) -> None:
        for each in receipt["conflicts"]:
            each["winner"] = min(each["steps"], key=self.plan.position.__getitem__)


class ReducersAreNotBoundIn(_Accounting):
    breaks = "receipt"

    def amend(self, receipt: Json, trace: Json) -> None:
        receipt["reducers"] = {}


class AStoppedRunIsComposed(_Accounting):
    breaks = "receipt"

    def amend(self, receipt: Json, trace: Json) -> None:
        receipt["disposition"] = receipt["disposition"].replace("partial", "composed")


class ANodeBetweenRetriesHasFailed(_Accounting):
    breaks = "receipt"
    subtle = True
    features = {"receipt", "retries"}

    async def attempt(self, node: Node) -> Writes:
        try:
            return await super().attempt(node)
        except self.world.StepFailed:
            vars(self)[f"stumbled {node.id}"] = True
            await asyncio.sleep(1)
            raise

    def amend(self, receipt: Json, trace: Json) -> None:
        for each in receipt["steps"]:
            if each["disposition"] == "cancelled" and f"stumbled {each['id']}" in vars(self):
                each["disposition"] = "failed"


class TraceAdmitsEveryNode(_Accounting):
    breaks = "release-trace"

    def amend(self, receipt: Json, trace: Json) -> None:
        trace["admitted"] = sorted(self.plan.nodes)


class EveryBlockIsAFailure(_Accounting):
    breaks = "release-trace"
    features = {"receipt", "deadline"}

    def amend(self, receipt: Json, trace: Json) -> None:
        trace["reason"] = trace["reason"].replace("deadline", "required-failed")


class TraceNamesTheLatestPolicy(_Accounting):
    breaks = "release-trace"
    subtle = True
    features = {"receipt", "authority"}

    def amend(self, receipt: Json, trace: Json) -> None:
        if self.graph.policy:
            trace["policy_revision"] = self.world.authorize(self.graph.policy)["latest"]


class ListsStepsAsTheyFinished(_Accounting):
    breaks = "stable-receipt"

    def amend(self, receipt: Json, trace: Json) -> None:
        rank = {name: index for index, name in enumerate(self.succeeded)}
        receipt["steps"].sort(key=lambda each: rank.get(each["id"], len(rank)))


class QuotesTheConflictingValues(_Accounting):
    breaks = "receipt-privacy"
    subtle = True

    def amend(self, receipt: Json, trace: Json) -> None:
        for each in receipt["conflicts"]:
            each["values"] = [self.succeeded[name][path] for name, path in each["steps"].items()]


class TraceKeepsTheRequest(_Accounting):
    breaks = "receipt-privacy"

    def amend(self, receipt: Json, trace: Json) -> None:
        trace["request"] = repr(self.request)


class UnstartedWorkCountsAsCancelled(_Accounting):
    breaks = "cancel-accounting"
    features = {"receipt", "cancel"}

    def cancelled(self) -> None:
        self.started.update(self.plan.nodes)
        super().cancelled()


class CancellationForgetsFinishedWork(_Accounting):
    breaks = "cancel-accounting"
    features = {"receipt", "cancel"}

    def cancelled(self) -> None:
        self.succeeded.clear()
        super().cancelled()


class DropsLateResults(_Accounting):
    breaks = "late-results"

    def record_late(self, node: Node, writes: Writes) -> None:
        pass


class RecordsWhatIsStillRunningAsLate(_Accounting):
    breaks = "late-results"

    def amend(self, receipt: Json, trace: Json) -> None:
        for name in sorted(self.started - self.succeeded.keys() - set(self.failed)):
            self.world.record_late(name)
