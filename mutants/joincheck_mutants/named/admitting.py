"""Mistakes in deciding which graphs may run."""

from dataclasses import replace

from joincheck_mutants.named.base import Mutant
from joincheck_reference import Graph, Node, Plan
from joincheck_reference.admission import is_valid, problems


def valid_but_for(graph: Graph, code: str) -> bool:
    return all(problem.code == code for problem in problems(graph))


def valid_with(graph: Graph, nodes: list[Node]) -> bool:
    return is_valid(replace(graph, nodes=tuple(nodes)))


class NoCycleCheck(Mutant):
    breaks = "admission"

    def admits(self) -> bool:
        return valid_but_for(self.graph, "cycle")


class ChecksOnlyForSelfCycles(Mutant):
    breaks = "admission"

    def admits(self) -> bool:
        loops = any(node.id in node.depends_on for node in self.graph.nodes)
        return not loops and valid_but_for(self.graph, "cycle")


class LastDuplicateIdWins(Mutant):
    breaks = "admission"

    def admits(self) -> bool:
        by_id = {node.id: node for node in self.graph.nodes}
        self.graph = replace(self.graph, nodes=tuple(by_id.values()))
        return is_valid(self.graph)

    def make_plan(self) -> Plan:
        return Plan(self.graph)


class LetsRequiredNodesContinue(Mutant):
    breaks = "admission"

    def admits(self) -> bool:
        return valid_but_for(self.graph, "required-continues")


class LetsNodesDependOnDetachedOnes(Mutant):
    breaks = "admission"

    def admits(self) -> bool:
        return valid_but_for(self.graph, "detached-dependency")


class SeesStaleReadsOnlyOnEqualPaths(Mutant):
    breaks = "admission"
    subtle = True

    def admits(self) -> bool:
        written = {path for node in self.graph.nodes for path in node.writes}
        nodes = [replace(n, reads=tuple(written & set(n.reads or ()))) for n in self.graph.nodes]
        return valid_with(self.graph, nodes)


class DemandsDependenciesDeclaredFirst(Mutant):
    breaks = "admission"

    def admits(self) -> bool:
        names = [node.id for node in self.graph.nodes]
        return super().admits() and all(
            set(node.depends_on) <= set(names[:index])
            for index, node in enumerate(self.graph.nodes)
        )


class RefusesGraphsWithoutWrites(Mutant):
    breaks = "admission"

    def admits(self) -> bool:
        return super().admits() and any(node.writes for node in self.graph.nodes)
