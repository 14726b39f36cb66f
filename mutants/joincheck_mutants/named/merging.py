"""Mistakes in combining writes and checking the result."""

import asyncio
from dataclasses import replace

from joincheck_mutants.named.base import Mutant
from joincheck_reference import Decision, Node, Plan, Profile, states
from joincheck_reference.paths import read, write
from joincheck_reference.values import State, Writes


class _Folding(Mutant):
    def appends_in_order(self, names: list[str]) -> State:
        state = super().combine()
        results = [self.succeeded[name] for name in names if name in self.succeeded]
        for path in (path for path, name in self.graph.reducers.items() if name == "append"):
            appends = [{path: each[path]} for each in results if path in each]
            merged = states.merge(self.graph, self.request, appends)
            if appends:
                write(state, path, read(merged, path))
        return state


class FoldsByName(_Folding):
    breaks = "reducer-order"

    def combine(self) -> State:
        return self.appends_in_order(sorted(node.id for node in self.awaited()))


class FoldsAsDeclared(_Folding):
    breaks = "reducer-order"
    subtle = True

    def combine(self) -> State:
        return self.appends_in_order([node.id for node in self.graph.nodes if node.wait])


class FoldsByCompletion(_Folding):
    breaks = "stable-hash"

    def combine(self) -> State:
        waited = {node.id for node in self.awaited()}
        return self.appends_in_order([name for name in self.succeeded if name in waited])


class LastToFinishWins(Mutant):
    breaks = "stable-hash"
    profile = Profile.DECLARATION_ORDER

    def combine(self) -> State:
        waited = {node.id for node in self.awaited()}
        results = (writes for name, writes in self.succeeded.items() if name in waited)
        return states.merge(self.graph, self.request, results)


class RecordsTheWorkerCount(Mutant):
    breaks = "stable-hash"

    def combine(self) -> State:
        limit = self.graph.max_parallel
        return super().combine() | ({"workers": limit} if limit else {})


class ReadAwaitWrite(Mutant):
    """Saves its results by reading them, awaiting, and writing them back."""

    breaks = "final-state"
    subtle = True
    saved: list[str] = []

    async def activate(self, node: Node) -> None:
        await super().activate(node)
        saved = self.saved
        await asyncio.sleep(0)
        self.saved = [*saved, node.id]

    def combine(self) -> State:
        kept = (node for node in self.awaited() if node.id in self.saved)
        return states.state_after(self.plan, self.request, self.endings, kept)


class DropsFalsyWrites(Mutant):
    breaks = "final-state"
    subtle = True

    def succeed(self, node: Node, writes: Writes) -> None:
        super().succeed(node, {path: value for path, value in writes.items() if value})


class SkipsWritesThatCompareEqual(Mutant):
    breaks = "final-state"
    subtle = True

    def combine(self) -> State:
        state = super().combine()
        return state | {key: old for key, old in self.request.items() if state[key] == old}


class MergesObjectsInsteadOfReplacing(Mutant):
    breaks = "final-state"

    def combine(self) -> State:
        state = super().combine()
        for key, old in self.request.items():
            if isinstance(old, dict) and isinstance(state[key], dict):
                state[key] = old | state[key]
        return state


class ReducersForgetTheRequest(Mutant):
    breaks = "final-state"

    def combine(self) -> State:
        request = {k: v for k, v in self.request.items() if k not in self.graph.reducers}
        return self.request | states.combined(self.plan, request, self.endings)


class MaxStartsAtZero(Mutant):
    breaks = "final-state"
    subtle = True

    def combine(self) -> State:
        zeros = [{path: 0} for path, name in self.graph.reducers.items() if name == "max"]
        return states.merge(self.graph, super().combine(), zeros)


class ReleasesDetachedWrites(Mutant):
    breaks = "final-state"

    def combine(self) -> State:
        return states.state_after(self.plan, self.request, self.endings, self.plan.order)


class KeepsOnlyANodesFirstWrite(Mutant):
    breaks = "atomic-commit"

    def combine(self) -> State:
        results = (self.succeeded.get(node.id, {}) for node in self.awaited())
        return states.merge(self.graph, self.request, (dict([*w.items()][:1]) for w in results))


class KeepsWhatAFailedAttemptWrote(Mutant):
    breaks = "atomic-commit"

    async def attempt(self, node: Node) -> Writes:
        try:
            return await super().attempt(node)
        except self.world.StepFailed as error:
            self.request = states.merge(self.graph, self.request, [error.writes])
            raise


class RetryAppendsTwice(KeepsWhatAFailedAttemptWrote):
    """Rolls back a node that fails for good, but not an attempt that is retried."""

    breaks = "atomic-commit"
    subtle = True

    def make_plan(self) -> Plan:
        self.original = self.request
        return super().make_plan()

    def fail(self, node: Node) -> None:
        self.request = self.original
        super().fail(node)

    def committed(self) -> State:
        return self.original


class IgnoresPostconditions(Mutant):
    breaks = "postconditions"

    def make_plan(self) -> Plan:
        return Plan(replace(self.graph, postconditions=()))


class ChecksOnlyTheFirstPostcondition(Mutant):
    breaks = "postconditions"
    subtle = True

    def make_plan(self) -> Plan:
        return Plan(replace(self.graph, postconditions=self.graph.postconditions[:1]))


class CommitsBeforeCheckingPostconditions(Mutant):
    breaks = "postconditions"

    def committed(self) -> State:
        return self.combine() if self.decide(self.combine()) == Decision.INVALID else self.request


class ChecksPostconditionsOnTheRequestToo(Mutant):
    breaks = "final-state"

    def decide(self, state: State) -> Decision:
        decision = super().decide(state)
        return super().decide(self.request) if decision == Decision.RELEASED else decision
