"""Mistakes in what a step receives."""

from joincheck_mutants.named.base import Mutant
from joincheck_reference import Node, states
from joincheck_reference.values import Json, State, clone


class PassesTheWholeView(Mutant):
    breaks = "projection"

    def inputs(self, node: Node) -> Json:
        return clone(self.view(node))


class NoReadsMeansEverything(Mutant):
    breaks = "projection"
    subtle = True

    def inputs(self, node: Node) -> Json:
        return super().inputs(node) if node.reads else clone(self.view(node))


class PassesNullForAbsentReads(Mutant):
    breaks = "projection"

    def inputs(self, node: Node) -> Json:
        return dict.fromkeys(node.reads or ()) | super().inputs(node)


class SkipsFalsyReads(Mutant):
    breaks = "projection"
    subtle = True

    def inputs(self, node: Node) -> Json:
        return {k: v for k, v in super().inputs(node).items() if v or node.reads is None}


class PassesTheParentOfANestedRead(Mutant):
    breaks = "projection"

    def inputs(self, node: Node) -> Json:
        view = self.view(node)
        parents = {path.partition(".")[0] for path in node.reads or ()}
        extra = {key: clone(view[key]) for key in sorted(parents) if key in view}
        return super().inputs(node) | extra


class SharesInputsWithTheState(Mutant):
    breaks = "isolation"

    def inputs(self, node: Node) -> Json:
        return states.inputs(node, self.view(node))


class CopiesInputsTwoLevelsDeep(Mutant):
    breaks = "isolation"
    subtle = True

    def inputs(self, node: Node) -> Json:
        inputs = states.inputs(node, self.view(node))
        return {k: v.copy() if isinstance(v, dict | list) else v for k, v in inputs.items()}


class RetriesWithTheSameInputsObject(Mutant):
    breaks = "isolation"
    subtle = True

    def inputs(self, node: Node) -> Json:
        return vars(self).setdefault(f"inputs of {node.id}", super().inputs(node))


class SeesWhateverHasFinished(Mutant):
    breaks = "isolation"
    subtle = True

    def view(self, node: Node) -> State:
        return self.combine()


class SeesOnlyDirectDependencies(Mutant):
    breaks = "isolation"
    subtle = True

    def view(self, node: Node) -> State:
        parents = (each for each in self.plan.order if each.id in node.depends_on)
        return states.state_after(self.plan, self.request, self.endings, parents)


class SeesOnlyTheRequest(Mutant):
    breaks = "isolation"

    def view(self, node: Node) -> State:
        return self.request
