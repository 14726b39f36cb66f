"""Which nodes are certainly unordered, even in a graph whose structure is broken."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import networkx as nx

from joincheck.validating.places import strings_in
from joincheck.validating.salvage import Salvage
from joincheck_reference import Graph, Node, Plan
from joincheck_reference.admission import RULES, Problem, dynamic
from joincheck_reference.admission.rules import broken
from joincheck_reference.admission.topology import bad_loop_members, cycles
from joincheck_reference.bitsets import BitSet
from joincheck_reference.model import INPUT
from joincheck_reference.plan import dependency_graph

_RULES = {rule.code: rule for rule in RULES}


class Ordering:
    def __init__(self, salvage: Salvage) -> None:
        self.problems: list[Problem] = []
        """Those of the rules that need an order of the nodes, but for stale reads."""
        self._unsure: set[str] = set()
        """Nodes that may have been meant to come after more than they do."""
        graph = self._with_known_edges(salvage)
        on_cycles = cycles(graph)
        if on_cycles:
            graph = _with_cycles_in_line(graph)
        graph = self._with_sound_roles(graph, not (on_cycles or self._unsure or salvage.lost))
        graph = self._with_sound_loops(graph, salvage, not on_cycles)
        self.plan = Plan(self._with_sound_branches(graph, not on_cycles and not self._unsure))
        self.alike = self._alike()
        """For each position, the nodes that no repair of the other errors would order with it,
        if they are unordered now."""
        self.perhaps_joined = set(self._perhaps_joined(salvage, self._unsure | on_cycles))
        """Paths that a join may have been meant to own."""

    @staticmethod
    def _perhaps_joined(salvage: Salvage, miswired: set[str]) -> Iterator[str]:
        for index, node in enumerate(salvage.graph.nodes):
            yield from strings_in(salvage.lost.get(("nodes", index)))
            yield from node.writes if salvage.doubts("nodes", index, "joins") else ()
            yield from node.joins if node.id in miswired else ()

    def _with_known_edges(self, salvage: Salvage) -> Graph:
        declared = salvage.graph.nodes
        uses = Counter(node.id for node in declared)
        inputs = {node.id for node in declared if node.phase == INPUT and uses[node.id] == 1}
        nodes = {}
        for index, node in enumerate(declared):
            if uses[node.id] > 1:  # there is no telling which of them a dependent means
                nodes[node.id] = Node(node.id)
                self._unsure.add(node.id)
                continue
            allowed = inputs if node.phase == INPUT else uses
            known = tuple(name for name in node.depends_on if name in allowed)
            nodes[node.id] = replace(node, depends_on=known)
            if known != node.depends_on:
                # Of an input node after a later one, either may have the wrong phase.
                inverted = (n for n in node.depends_on if n in uses and n not in allowed)
                self._unsure.update([node.id], inverted)
            if any(salvage.doubts("nodes", index, field) for field in ("depends_on", "phase")):
                self._unsure.add(node.id)
        return replace(salvage.graph, nodes=tuple(nodes.values()))

    def _with_sound_roles(self, graph: Graph, can_blame: bool) -> Graph:
        """Of the dynamic features, only handlers and any-joins change which nodes are ordered."""
        if not dynamic.applies(graph):
            return graph
        found = (list(broken([rule], graph)) for rule in dynamic.RULES if can_blame)
        misuses = next(filter(None, found), [])
        self.problems += misuses
        nodes = [replace(node, map=None, asks=0) for node in graph.nodes]
        if misuses or not can_blame:
            handled = {name for node in nodes if node.handler for name in node.depends_on}
            self._unsure.update(n.id for n in nodes if n.handler or handled & {*n.depends_on})
            nodes = [replace(node, handler=False, any_join=False) for node in nodes]
        return replace(graph, nodes=tuple(nodes))

    def _with_sound_loops(self, graph: Graph, salvage: Salvage, can_blame: bool) -> Graph:
        is_sound = not bad_loop_members(graph)
        leaks = list(broken([_RULES["leaky-loop"]], graph)) if is_sound else []
        self.problems += leaks if can_blame else []
        if is_sound and not leaks and not salvage.doubts("loops"):
            return graph
        # All that a loop adds to the order is that its dependents wait for every member.
        lost = [value for place, value in salvage.lost.items() if place[:1] == ("loops",)]
        for loop in (*(each["nodes"] for each in graph.loops), *lost):
            members = set(strings_in(loop))
            outside = (node for node in graph.nodes if node.id not in members)
            self._unsure.update(n.id for n in outside if members.intersection(n.depends_on))
        return replace(graph, loops=())

    def _with_sound_branches(self, graph: Graph, can_blame: bool) -> Graph:
        crossings = list(broken([_RULES["crossed-branches"]], graph))
        self.problems += crossings if can_blame else []
        return replace(graph, branches=False) if crossings else graph

    def _alike(self) -> list[BitSet]:
        """A lost edge into an ancestor that two nodes share cannot order them. Any other can."""
        plan = self.plan
        unsure = plan.set_of(node.id for node in plan.order if node.step in self._unsure)
        doubts = [plan.lineage[node.id] & unsure for node in plan.order]
        sharing: defaultdict[BitSet, BitSet] = defaultdict(int)
        for position, doubt in enumerate(doubts):
            sharing[doubt] |= 1 << position
        return [sharing[doubt] for doubt in doubts]


def _with_cycles_in_line(graph: Graph) -> Graph:
    """Each cycle becomes a chain, which all that reached the cycle precedes or follows whole."""
    edges = dependency_graph(graph)
    ring_of = {
        name: ring for ring in map(sorted, nx.strongly_connected_components(edges)) for name in ring
    }

    def placed(node: Node) -> Node:
        ring = ring_of[node.id]
        rank = bisect_left(ring, node.id)
        names = [n for member in ([node.id] if rank else ring) for n in edges.pred[member]]
        outside = [name for name in names if ring_of[name] is not ring]
        before = [
            *outside,
            *(ring_of[name][-1] for name in outside),
            *ring[max(rank - 1, 0) : rank],
        ]
        return replace(node, depends_on=tuple(dict.fromkeys(before)))

    return replace(graph, nodes=tuple(map(placed, graph.nodes)))
