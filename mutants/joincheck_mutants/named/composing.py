"""Mistakes in joins, declared reducers, groups, deletions and branches."""

import asyncio
from dataclasses import replace

from joincheck_mutants.named.base import FurtherMutant, set_conflicts
from joincheck_reference import Node, Plan, Profile, interpreter, states
from joincheck_reference.interpreter import Reason
from joincheck_reference.paths import read, write
from joincheck_reference.values import State


class _Joining(FurtherMutant):
    features = {"joins", "nested_paths", "optional"}


class _Reducing(FurtherMutant):
    features = {"declared_reducers"}

    def plan_without(self, side: str) -> Plan:
        schemas = {path: each | {side: True} for path, each in self.graph.reducer_schemas.items()}
        return Plan(replace(self.graph, reducer_schemas=schemas))


class _Grouping(FurtherMutant):
    features = {"groups", "optional"}


class _Deleting(FurtherMutant):
    features = {"deletes", "nested_paths"}


class _Branching(FurtherMutant):
    features = {"branches", "reducers"}
    profile = Profile.DECLARATION_ORDER


class JoinGetsOnlyTheLastValue(_Joining):
    breaks = "explicit-join"

    def view(self, node: Node) -> State:
        return states.state_before(self.plan, self.request, self.endings, node)


class JoinDropsFalsyOffers(_Joining):
    breaks = "explicit-join"
    subtle = True

    def view(self, node: Node) -> State:
        view = super().view(node)
        for path in node.joins:
            write(view, path, {name: value for name, value in read(view, path).items() if value})
        return view


class JoinsExcuseNoConflict(_Joining):
    breaks = "explicit-join"

    def make_plan(self) -> Plan:
        plan = super().make_plan()
        plan.conflicts = plan.overlaps()
        return plan


class AJoinExcusesEveryConflictOfItsWriters(_Joining):
    breaks = "conflict-exact"
    subtle = True

    def make_plan(self) -> Plan:
        plan = super().make_plan()
        writers = {name for node in plan.order if node.joins for name in node.depends_on}
        set_conflicts(plan, (c for c in plan.conflicts if not {c.outer.id, c.inner.id} <= writers))
        return plan


class ChecksOnlyAReducersOutput(_Reducing):
    breaks = "reducer-contract"

    def make_plan(self) -> Plan:
        return self.plan_without("input")


class ChecksOnlyAReducersInputs(_Reducing):
    breaks = "reducer-contract"

    def make_plan(self) -> Plan:
        return self.plan_without("output")


class TheLastCriticDecides(_Reducing):
    breaks = "reducer-contract"
    subtle = True

    def combine(self) -> State:
        kept = {path: name for path, name in self.graph.reducers.items() if name != "any_veto"}
        return states.combined(Plan(replace(self.graph, reducers=kept)), self.request, self.endings)


class GroupsPassIfTheirMembersDo(_Grouping):
    breaks = "group-postconditions"

    def make_plan(self) -> Plan:
        return Plan(replace(self.graph, groups=()))


class ChecksGroupsOnlyAtTheEnd(_Grouping):
    breaks = "group-postconditions"
    subtle = True

    def comes_after_a_broken_group(self, node: Node) -> bool:
        return False


class CommitsAGroupBeforeCheckingIt(_Grouping):
    breaks = "group-postconditions"

    def committed(self) -> State:
        return self.combine() if self.reason is Reason.BROKEN else self.request


class DeletionsAreLostInTheMerge(_Deleting):
    breaks = "deletion"

    def combine(self) -> State:
        return self.request | super().combine()


class DeletingWritesNull(_Deleting):
    breaks = "deletion"

    def combine(self) -> State:
        return {
            p: None for n in self.awaited() for p in n.deletes if "." not in p
        } | super().combine()


class DependentsStillSeeWhatWasDeleted(_Deleting):
    breaks = "deletion"

    def view(self, node: Node) -> State:
        return self.request | super().view(node)


class DeletionsDoNotConflict(_Deleting):
    breaks = "conflict-exact"
    subtle = True

    def make_plan(self) -> Plan:
        plan = super().make_plan()
        plan.conflicts = plan.conflicts.among(lambda node: not node.deletes)
        return plan


class BranchesSeeEachOthersEarlierSteps(_Branching):
    """Supersteps, which the core allows."""

    breaks = "branch-snapshot"
    subtle = True

    def shallower(self, node: Node) -> list[Node]:
        return [n for n in self.awaited() if self.plan.depth[n.id] < self.plan.depth[node.id]]

    async def dependencies(self, node: Node) -> None:
        await super().dependencies(
            replace(node, depends_on=tuple(n.id for n in self.shallower(node)))
        )

    def view(self, node: Node) -> State:
        return states.state_after(self.plan, self.request, self.endings, self.shallower(node))


class CommitsTheBranchesThatFinishedFirst(BranchesSeeEachOthersEarlierSteps):
    breaks = "branch-abort"
    subtle = True

    def view(self, node: Node) -> State:
        return states.view(self.plan, self.request, self.endings, node)

    def committed(self) -> State:
        failures = interpreter.required_failures(self.plan, self.endings)
        return super().view(failures[0]) if failures else self.request


class TheFirstErrorToArriveAborts(_Branching):
    breaks = "branch-abort"
    subtle = True

    async def join(self, tasks: list[asyncio.Task[None]]) -> None:
        await asyncio.gather(*tasks)


class TheDeeperWriteWins(_Branching):
    breaks = "ordered-merge"
    subtle = True

    def combine(self) -> State:
        return states.combined(
            Plan(replace(self.graph, branches=False)), self.request, self.endings
        )
