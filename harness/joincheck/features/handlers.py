from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from joincheck.case import Case
from joincheck.features.base import Picks
from joincheck.features.dynamic import (
    DynamicFeature,
    failing,
    first_valid,
    rotated,
    with_nodes,
    without,
)
from joincheck.generation.choices import NO_OR_YES, chance
from joincheck_reference import Graph, Node


class Handlers(DynamicFeature):
    """Takes a node out of the graph, and makes it the handler of another."""

    name = "handlers"
    per_graph = (range(60), NO_OR_YES, chance(0.8))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        start, same_paths, _ = picks
        looped = {name for loop in graph.loops for name in loop["nodes"]}
        joins = {node.id for node in graph.nodes if len(node.depends_on) > 1}

        def handled(node: Node, leaf: Node) -> Graph:
            handler = Node(leaf.id, (node.id,), handler=True, retries=leaf.retries)
            writes = node.writes if same_paths else leaf.writes
            loops = (
                each | {"nodes": [*each["nodes"], leaf.id]} if node.id in each["nodes"] else each
                for each in graph.loops
            )
            changed = *without(graph, leaf), replace(handler, writes=writes)
            return replace(with_nodes(graph, *changed), loops=tuple(loops))

        pairs = [pair for pair in permutations(graph.nodes, 2) if pair[1].id not in looped]
        pairs = sorted(rotated(pairs, start), key=lambda pair: pair[1].id in joins)
        options = (handled(*pair) for pair in pairs if not pair[1].any_join)
        return first_valid(graph, options)

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        handled = {node.depends_on[0] for node in case.graph.nodes if node.handler}
        for node in (each for each in case.graph.nodes if each.id in handled and picks[2]):
            case = failing(case, node)
        return case
