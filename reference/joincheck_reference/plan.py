"""What follows from a graph's edges: depth, canonical order, ancestry and conflicts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

import networkx as nx

from .bitsets import BitSet, below, members, union
from .branching import branch_order
from .conflicts import unexcused
from .model import Graph, Node
from .overlaps import Clash, Overlaps
from .paths import PathIndex, prefixes
from .racing import arrivals
from .sorting import dependencies_first
from .unfolding import unfolded


def dependency_graph(graph: Graph) -> nx.DiGraph[str]:
    """Edges lead from a dependency to its consumer."""
    edges: nx.DiGraph[str] = nx.DiGraph()
    edges.add_nodes_from(node.id for node in graph.nodes)
    edges.add_edges_from((before, node.id) for node in graph.nodes for before in node.depends_on)
    return edges


def _depths(nodes: dict[str, Node]) -> dict[str, int]:
    before = {name: node.depends_on for name, node in nodes.items()}
    for join in (node for node in nodes.values() if node.any_join):
        before[join.id] += tuple(each.id for each in arrivals(nodes.values(), join))
    depth = dict.fromkeys(nodes, 0)
    for name in dependencies_first(before):
        for each in before[name]:
            depth[name] = max(depth[name], depth[each] + _is_a_step_down(nodes[each], nodes[name]))
    return depth


def _is_a_step_down(before: Node, node: Node) -> bool:
    """The parts of a node, and its handler, are as deep as it is declared."""
    is_own_part = (
        before.part and before.wait and (before.owner, before.lap) == (node.owner, node.lap)
    )
    return not (node.handler or is_own_part)


class Plan:
    """A graph whose structure is sound, unfolded. A `BitSet` holds positions in its `order`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph = unfolded(graph)
        self.nodes = {node.id: node for node in graph.nodes}
        self.depth = _depths(self.nodes)
        self._arrange(sorted(graph.nodes, key=lambda node: self.depth[node.id]))
        if graph.branches:
            self._arrange(branch_order(self.order, self.unordered))
        self.changers = PathIndex((self.position[n.id], p) for n in self.order for p in n.changes)
        self._overlaps = Overlaps(self.order, self._clashes())
        self.conflicts = unexcused(self._overlaps, graph.reducers)

    def _arrange(self, order: list[Node]) -> None:
        self.order = order
        """Canonical order: by depth, then as declared. With `branches`, branch by branch."""
        self.position = {node.id: index for index, node in enumerate(order)}
        self.lineage = {name: 1 << index for name, index in self.position.items()}
        """Each node and its ancestors."""
        for node in order:
            for before in node.depends_on:
                self.lineage[node.id] |= self.lineage[before]

    @cached_property
    def _offspring(self) -> dict[str, BitSet]:
        """Each node and its descendants."""
        offspring = {name: 1 << index for name, index in self.position.items()}
        for node in reversed(self.order):
            for before in node.depends_on:
                offspring[before] |= offspring[node.id]
        return offspring

    def set_of(self, names: Iterable[str]) -> BitSet:
        return union(1 << self.position[name] for name in names)

    def nodes_in(self, positions: BitSet) -> list[Node]:
        """In canonical order."""
        return [self.order[each] for each in members(positions)]

    def leads_to(self, earlier: Node, later: Node) -> bool:
        """Whether `later` is `earlier` or depends on it, however indirectly."""
        return bool(self.lineage[later.id] >> self.position[earlier.id] & 1)

    def unordered(self, left: Node, right: Node) -> bool:
        return not self.leads_to(left, right) and not self.leads_to(right, left)

    def beside(self, node: Node, others: BitSet) -> BitSet:
        """Those of the others that are unordered with it."""
        return others & ~self.lineage[node.id] & ~self._offspring[node.id]

    def rivals(self, node: Node, path: str) -> BitSet:
        """The nodes that are unordered with it, and change something that overlaps the path."""
        return self.beside(node, self.changers.overlapping(path))

    def up_to(self, names: Iterable[str]) -> list[Node]:
        """These nodes and their ancestors, in canonical order."""
        return self.nodes_in(union(self.lineage[name] for name in names))

    def ancestors(self, node: Node) -> list[Node]:
        return self.up_to(node.depends_on)

    def overlaps(self) -> Overlaps:
        """Those of unordered nodes."""
        return self._overlaps

    def _clashes(self) -> Iterator[Clash]:
        """Each pair is met once: from its longer path or, at one path, from its later node."""
        changes = [(node, path) for node in self.order for path in node.changes]
        for node, path in sorted(changes, key=lambda change: len(change[1])):
            inner = self.position[node.id]
            for prefix in prefixes(path):
                outers = self.changers.at(prefix)
                if outers := outers & below(inner) if prefix == path else outers:
                    yield Clash(self.beside(node, outers), prefix, inner, path)
