"""Mistakes in a fast path for graphs without a fork."""

from dataclasses import replace
from itertools import pairwise

from joincheck_mutants.named.base import Mutant
from joincheck_reference import Graph, Plan, states
from joincheck_reference.values import State


def _is_a_chain(plan: Plan) -> bool:
    return all(plan.leads_to(*pair) for pair in pairwise(plan.order))


class _FastPath(Mutant):
    def simplified(self, graph: Graph) -> Graph:
        raise NotImplementedError

    def make_plan(self) -> Plan:
        plan = super().make_plan()
        if _is_a_chain(plan):
            plan.graph = self.simplified(plan.graph)
        return plan


class AChainNeedsNoReducers(_FastPath):
    breaks = "idle-sibling"
    features = {"reducers"}

    def simplified(self, graph: Graph) -> Graph:
        return replace(graph, reducers={})


class AChainSkipsPostconditions(_FastPath):
    breaks = "idle-sibling"
    features = {"postconditions"}

    def simplified(self, graph: Graph) -> Graph:
        return replace(graph, postconditions=())


class AChainReturnsOnlyItsLastResult(Mutant):
    """It is run as a pipe."""

    breaks = "idle-sibling"
    features = set()

    def combine(self) -> State:
        if _is_a_chain(self.plan):
            return states.state_after(self.plan, self.request, self.endings, self.plan.order[-1:])
        return super().combine()
