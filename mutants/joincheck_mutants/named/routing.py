"""Mistakes in conditions, loops, and nodes that have no implementation."""

import asyncio
from dataclasses import replace

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Node, Plan, routing, states
from joincheck_reference.paths import read
from joincheck_reference.values import State, Writes


class _Routing(FurtherMutant):
    features = {"conditions", "max_parallel"}

    def holds(self, node: Node) -> bool:
        raise NotImplementedError

    def is_skipped(self, node: Node) -> bool:
        return routing.branch_is_dead(self.endings, node) or bool(
            node.when and not self.holds(node)
        )


class _Skipping(FurtherMutant):
    features = {"conditions"}


class _Looping(FurtherMutant):
    features = {"loops", "retries"}


class _Wiring(FurtherMutant):
    features = {"unwired"}


class ConditionsSeeOnlyTheRequest(_Routing):
    breaks = "conditions"

    def holds(self, node: Node) -> bool:
        return routing.holds(node.when, self.request)


class ConditionsSeeWhateverHasFinished(_Routing):
    """It looks at a condition when the node gets a worker."""

    breaks = "conditions"
    subtle = True

    async def dependencies(self, node: Node) -> None:
        await super().dependencies(node)
        if node.when:
            async with self.slot(node):
                pass

    def holds(self, node: Node) -> bool:
        return routing.holds(node.when, self.combine())


class AbsentMeansFalse(_Routing):
    breaks = "conditions"
    subtle = True

    def holds(self, node: Node) -> bool:
        return routing.holds(node.when, {node.when["path"]: False} | self.view(node))


class SkipsANodeAndNotItsBranch(_Skipping):
    breaks = "skipped-branch"

    def is_skipped(self, node: Node) -> bool:
        return bool(node.when) and super().is_skipped(node)


class JoinWaitsForASkippedBranch(_Skipping):
    breaks = "skipped-branch"

    async def perform(self, node: Node) -> None:
        if len(node.depends_on) > 1 and self.skipped.intersection(node.depends_on):
            await asyncio.Event().wait()
        await super().perform(node)


class OneSkippedBranchSkipsTheJoin(_Skipping):
    breaks = "skipped-branch"

    def is_skipped(self, node: Node) -> bool:
        return bool(self.skipped.intersection(node.depends_on)) or super().is_skipped(node)


class OneLapTooMany(_Looping):
    breaks = "loop-bound"

    def make_plan(self) -> Plan:
        loops = tuple(each | {"max_laps": each["max_laps"] + 1} for each in self.graph.loops)
        return Plan(replace(self.graph, loops=loops))


class AlwaysRunsEveryLap(_Looping):
    breaks = "loop-bound"

    def is_skipped(self, node: Node) -> bool:
        return False


class NeverRevises(_Looping):
    breaks = "loop-bound"

    def is_skipped(self, node: Node) -> bool:
        return node.lap > 1


class RevisesWithoutAskingTheCriticsAgain(_Looping):
    breaks = "fresh-verdicts"

    async def perform(self, node: Node) -> None:
        is_critic = any(node.id in each.feeders and each.lap > 1 for each in self.plan.order)
        if node.lap > 1 and is_critic and not self.is_skipped(node):
            return self.succeed(node, {})
        return await super().perform(node)


class KeepsTheFirstLapsVerdicts(_Looping):
    breaks = "fresh-verdicts"
    subtle = True

    def view(self, node: Node) -> State:
        earlier = (each for each in self.plan.ancestors(node) if each.lap == 1)
        return states.state_after(self.plan, self.request, self.endings, earlier)


class AnUnwiredNodeDoesNothing(_Wiring):
    breaks = "unwired"

    def fail(self, node: Node) -> None:
        return super().fail(node) if node.wired else self.succeed(node, {})


class AnUnwiredNodeCrashes(_Wiring):
    breaks = "unwired"

    def fail(self, node: Node) -> None:
        if not node.wired:
            raise KeyError(node.id)
        super().fail(node)


class AnUnwiredNodeFailsNamelessly(_Wiring):
    breaks = "unwired"

    def cause(self) -> str | None:
        return super().cause() if all(node.wired for node in self.plan.order) else None


class AReportedFailureStopsTheRun(_Wiring):
    breaks = "final-state"
    subtle = True

    def succeed(self, node: Node, writes: Writes) -> None:
        failed = read(dict(writes), "success") is False
        return self.fail(node) if failed else super().succeed(node, writes)
