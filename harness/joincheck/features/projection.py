from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import (
    Feature,
    Picks,
    each_node_with,
    map_nodes,
    with_node,
    written_paths,
)
from joincheck_reference import Graph, Node, Plan
from joincheck_reference.model import TRACE
from joincheck_reference.paths import overlap, prefixes

REQUEST_PATHS = ("topic", "user", "missing")
NESTED_REQUEST_PATHS = ("user.name", "topic.missing")


class Projection(Feature):
    name = "projection"
    per_node = ((None, 1, 2, 3, 0), range(16), range(16), range(16))

    def implied_by(self, graph: Graph) -> bool:
        return any(node.reads is not None for node in graph.nodes)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        plan = Plan(graph)
        nested = any("." in path for path in written_paths(graph))
        from_request = REQUEST_PATHS + NESTED_REQUEST_PATHS * nested

        def project(node: Node, count: int | None, *numbers: int) -> Node:
            if count is None or node.phase == TRACE:
                return node
            written = [path for each in (*plan.ancestors(node), node) for path in each.changes]
            # The loser of a race may still be running in the next lap.
            stale = [p for each in plan.order if plan.unordered(node, each) for p in each.changes]
            options = [
                path
                for path in (*(each for path in written for each in prefixes(path)), *from_request)
                if not any(overlap(path, other) for other in stale)
            ]
            reads = dict.fromkeys(options[each % len(options)] for each in numbers[:count])
            return replace(node, reads=tuple(reads))

        return map_nodes(graph, project, node_picks)

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        plan, node = Plan(graph), graph.nodes[index]
        beside = (each for each in graph.nodes if plan.unordered(node, each))
        for path in [path for each in beside for path in each.changes][other % 4 :][:3]:
            stale = prefixes(path)[other % 2 - 1]
            yield with_node(graph, index, reads=tuple(dict.fromkeys((*(node.reads or ()), stale))))

    def simplify(self, case: Case) -> Iterable[Case]:
        yield from each_node_with(case, reads=None)
        for index, node in enumerate(case.graph.nodes):
            for dropped in node.reads or ():
                rest = tuple(path for path in node.reads or () if path != dropped)
                yield replace(case, graph=with_node(case.graph, index, reads=rest))
