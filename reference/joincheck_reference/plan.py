"""What follows from a graph's edges: depth, canonical order, ancestry and conflicts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

import networkx as nx

from .branching import branch_order
from .model import Graph, Node
from .paths import prefixes
from .racing import arrivals
from .unfolding import unfolded


class Overlap(NamedTuple):
    """Two nodes change overlapping paths. `outer_path` is a prefix of `inner_path`."""

    outer: Node
    outer_path: str
    inner: Node
    inner_path: str


def dependency_graph(graph: Graph) -> nx.DiGraph[str]:
    """Edges lead from a dependency to its consumer."""
    edges: nx.DiGraph[str] = nx.DiGraph()
    edges.add_nodes_from(node.id for node in graph.nodes)
    edges.add_edges_from((before, node.id) for node in graph.nodes for before in node.depends_on)
    return edges


def overlapping_changes(nodes: Iterable[Node]) -> Iterator[Overlap]:
    writers: defaultdict[str, list[Node]] = defaultdict(list)
    changes = [(node, path) for node in nodes for path in node.changes]
    # Shorter paths first, so that each pair is met once, from its inner side.
    for node, path in sorted(changes, key=lambda change: len(change[1])):
        for prefix in prefixes(path):
            for other in writers[prefix]:
                yield Overlap(other, prefix, node, path)
        writers[path].append(node)


def is_reduced(graph: Graph, pair: Overlap) -> bool:
    return pair.outer_path == pair.inner_path and pair.inner_path in graph.reducers


def _depths(graph: Graph) -> dict[str, int]:
    """The parts of a node, and its handler, are as deep as it is declared."""
    edges, nodes = dependency_graph(graph), {node.id: node for node in graph.nodes}
    for join in (node for node in graph.nodes if node.any_join):
        edges.add_edges_from((each.id, join.id) for each in arrivals(graph.nodes, join))

    def is_a_step_down(before: Node, node: Node) -> bool:
        is_own_part = (before.owner, before.lap) == (node.owner, node.lap) and before.wait
        return not (node.handler or is_own_part)

    depth: dict[str, int] = {}
    for name in nx.topological_sort(edges):
        below = (depth[e] + is_a_step_down(nodes[e], nodes[name]) for e in edges.pred[name])
        depth[name] = max(below, default=0)
    return depth


class Plan:
    """A graph whose structure is sound, unfolded."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph = unfolded(graph)
        self.nodes = {node.id: node for node in graph.nodes}
        self.depth = _depths(graph)
        self._arrange(sorted(graph.nodes, key=lambda node: self.depth[node.id]))
        if graph.branches:
            self._arrange(branch_order(self.order, self.unordered))
        joins = [node for node in graph.nodes if node.joins]
        self.conflicts = [
            pair
            for pair in self.overlaps()
            if not is_reduced(graph, pair) and not any(_owns(join, pair) for join in joins)
        ]

    def _arrange(self, order: list[Node]) -> None:
        self.order = order
        """Canonical order: by depth, then as declared. With `branches`, branch by branch."""
        self.position = {node.id: index for index, node in enumerate(order)}
        self.lineage: dict[str, int] = {}
        """Each node and its ancestors, as a bit set over `position`."""
        for node in order:
            self.lineage[node.id] = 1 << self.position[node.id]
            for before in node.depends_on:
                self.lineage[node.id] |= self.lineage[before]

    def leads_to(self, earlier: Node, later: Node) -> bool:
        """Whether `later` is `earlier` or depends on it, however indirectly."""
        return bool(self.lineage[later.id] >> self.position[earlier.id] & 1)

    def unordered(self, left: Node, right: Node) -> bool:
        return not self.leads_to(left, right) and not self.leads_to(right, left)

    def up_to(self, names: Iterable[str]) -> list[Node]:
        """These nodes and their ancestors, in canonical order."""
        bits = reduce(or_, (self.lineage[name] for name in names))
        return [node for index, node in enumerate(self.order) if bits >> index & 1]

    def ancestors(self, node: Node) -> list[Node]:
        return self.up_to([node.id])[:-1]

    def overlaps(self) -> Iterator[Overlap]:
        """Those of unordered nodes."""
        pairs = overlapping_changes(self.order)
        return (pair for pair in pairs if self.unordered(pair.outer, pair.inner))


def _owns(join: Node, pair: Overlap) -> bool:
    writes = (pair.outer, pair.outer_path), (pair.inner, pair.inner_path)
    return any(path in join.joins for path in prefixes(pair.outer_path)) and all(
        node.id in join.feeders and path in node.writes for node, path in writes
    )
