"""Mistakes that leave something of one run on the instance for another."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field, replace

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Node, states
from joincheck_reference.values import Json, State, Writes


@dataclass
class _Instance:
    """What the runs of one instance share."""

    results: dict[str, Writes] = field(default_factory=dict)
    failures: Counter[str] = field(default_factory=Counter)
    tasks: list[asyncio.Task[None]] = field(default_factory=list)


class _Reused(FurtherMutant):
    features = {"reuse"}

    def __init__(self, graph: Json, instance: _Instance | None = None) -> None:
        super().__init__(graph)
        self.instance = instance or _Instance()

    def successor(self) -> "_Reused":
        return type(self)(self.compiled.document, self.instance)


class _KeepsFailedWrites(_Reused):
    """Its own run never looks at them. The next finds them in `left`."""

    def prepare(self) -> None:
        super().prepare()
        self.left, self.instance.results = self.instance.results, {}

    async def call(self, node: Node) -> Writes:
        try:
            return await super().call(node)
        except self.world.StepFailed as error:
            self.instance.results[node.id] = error.writes
            raise


class TheNextRunCommitsPendingWrites(_KeepsFailedWrites):
    breaks = "failure-isolation"

    def prepare(self) -> None:
        super().prepare()
        self.request = states.merge(self.graph, self.request, self.left.values())


class ANodeKeepsItsScratchStateAfterFailing(_KeepsFailedWrites):
    breaks = "failure-isolation"

    def view(self, node: Node) -> State:
        return states.merge(self.graph, super().view(node), [self.left.get(node.id, {})])


class AFailedAttemptIsMemoised(_KeepsFailedWrites):
    breaks = "failure-isolation"

    async def call(self, node: Node) -> Writes:
        return self.left.get(node.id) or await super().call(node)


class TheStateLivesOnTheInstance(_Reused):
    breaks = "run-isolation"

    def prepare(self) -> None:
        super().prepare()
        self.request = states.merge(self.graph, self.request, self.instance.results.values())
        self.instance.results = self.succeeded


class AJoinStaysHalfFilled(_Reused):
    """It is emptied only when it fires."""

    breaks = "run-isolation"
    subtle = True

    def prepare(self) -> None:
        super().prepare()
        self.earlier, self.instance.results = self.instance.results, self.succeeded

    async def dependencies(self, node: Node) -> None:
        missing = tuple(name for name in node.depends_on if name not in self.earlier)
        await super().dependencies(replace(node, depends_on=missing or node.depends_on))


class RetriesAreCountedOnTheInstance(_Reused):
    breaks = "run-isolation"
    features = {"reuse", "retries"}
    subtle = True

    def attempts(self, node: Node) -> int:
        return max(1, super().attempts(node) - self.instance.failures[node.id])

    async def call(self, node: Node) -> Writes:
        try:
            return await super().call(node)
        except self.world.StepFailed:
            self.instance.failures[node.id] += 1
            raise


class EachRunResetsTheSharedState(_Reused):
    """That is enough for runs in turn."""

    breaks = "run-isolation"
    features = {"reuse", "overlap"}
    subtle = True

    def prepare(self) -> None:
        super().prepare()
        self.succeeded = self.instance.results
        self.succeeded.clear()
        self.endings = self.endings._replace(succeeded=self.succeeded)


class AStoppedRunCancelsEveryRun(_Reused):
    breaks = "run-isolation"
    features = {"reuse", "overlap"}

    async def join(self, tasks: list[asyncio.Task[None]]) -> None:
        self.instance.tasks += tasks
        await super().join(tasks)

    def cancel_nodes(self) -> None:
        for task in self.instance.tasks:
            task.cancel()
