"""Mistakes at the border of a subgraph."""

from collections import defaultdict
from contextlib import AbstractAsyncContextManager

from joincheck_mutants.named.base import FurtherMutant, set_conflicts
from joincheck_reference import Node, Plan, states
from joincheck_reference.values import State, Writes


class _Nesting(FurtherMutant):
    features = {"subgraphs"}

    def members(self, node: Node) -> tuple[str, ...]:
        """Of the innermost subgraph that holds it."""
        holding = (each["nodes"] for each in self.graph.subgraphs if node.id in each["nodes"])
        return tuple(min(holding, key=len, default=()))


class ASubgraphReturnsItsWholeState(_Nesting):
    breaks = "subgraph-result"
    features = {"subgraphs", "reducers"}

    def succeed(self, node: Node, writes: Writes) -> None:
        if node.id in self.members(node)[-1:]:
            writes = states.merge(self.graph, self.view(node), [writes])
        super().succeed(node, writes)


class ASubgraphStartsFromTheRequest(_Nesting):
    breaks = "subgraph-result"

    def view(self, node: Node) -> State:
        if not (members := self.members(node)):
            return super().view(node)
        inside = (each for each in self.plan.ancestors(node) if each.id in members)
        return states.state_after(self.plan, self.request, self.endings, inside)


class ASubgraphEndsWithItsLastDeclaredNode(_Nesting):
    breaks = "subgraph-result"
    subtle = True

    def awaited(self) -> list[Node]:
        return [node for node in super().awaited() if node.id not in self.members(node)[:-1]]


class ASubgraphKeepsItsFailuresToItself(_Nesting):
    breaks = "subgraph-result"

    def fail(self, node: Node) -> None:
        if not self.members(node):
            super().fail(node)


class ConflictsAreSoughtWithinEachGraph(_Nesting):
    breaks = "subgraph-result"
    subtle = True

    def make_plan(self) -> Plan:
        plan = super().make_plan()
        within = (c for c in plan.conflicts if self.members(c.outer) == self.members(c.inner))
        set_conflicts(plan, within)
        return plan


class EachSubgraphHasItsOwnWorkers(_Nesting):
    breaks = "subgraph-result"
    features = {"subgraphs", "max_parallel"}

    def prepare(self) -> None:
        super().prepare()
        self.pools: dict[tuple[str, ...], AbstractAsyncContextManager[object]]
        self.pools = defaultdict(self.make_slots)

    def slot(self, node: Node) -> AbstractAsyncContextManager[object]:
        return self.pools[self.members(node)]
