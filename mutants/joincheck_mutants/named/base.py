from collections.abc import Iterable
from typing import ClassVar

from joincheck_reference import Node, Plan, ReferenceExecutor, states
from joincheck_reference.executor.core import CoreExecutor
from joincheck_reference.overlaps import Clash, Overlap, Overlaps
from joincheck_reference.values import State


class Mutant(CoreExecutor):
    breaks: ClassVar[str]
    """The property that must catch it."""
    subtle: ClassVar[bool] = False
    """It shows only with three nodes in one order, in one instant, on one value or one attempt."""

    def view(self, node: Node) -> State:
        """Whole and afresh, since a mistake may look beyond `reads` or change what has ended."""
        return states.view(self.plan, self.request, self.endings, node)


class FurtherMutant(Mutant, ReferenceExecutor):
    """It has every layer of the reference, and declares the few features that its mistake needs."""


def set_conflicts(plan: Plan, pairs: Iterable[Overlap]) -> None:
    clashes = (
        Clash(plan.set_of([outer.id]), outer_path, plan.position[inner.id], inner_path)
        for outer, outer_path, inner, inner_path in pairs
    )
    plan.conflicts = Overlaps(plan.order, clashes)
