from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from joincheck.case import Case
from joincheck.features.base import Picks, each_node_with
from joincheck.features.dynamic import DynamicFeature, first_valid, grown, rotated, with_nodes
from joincheck.generation.choices import chance
from joincheck_reference import Graph, Node
from joincheck_reference.model import CHECK


class Pause(DynamicFeature):
    name = "pause"
    excludes = DynamicFeature.excludes | {"restart", "cancel", "deadline"}
    per_graph = (range(60), chance(0.7))
    per_node = ((0, 0, 0, 0, 1, 1, 1, 2),)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        def asking(graph: Graph, node: Node, asks: int) -> Graph:
            return with_nodes(
                graph, replace(node, asks=min(asks, 1 if node.map else 2), timeout_ms=None)
            )

        start, is_aimed = picks
        aimed = first_valid(graph, _beside_a_role(graph, start) if is_aimed else ())
        wishes = [asks for (asks,) in node_picks]
        return aimed if aimed is not graph else grown(graph, start, wishes, asking, 1)

    def simplify(self, case: Case) -> Iterable[Case]:
        yield from super().simplify(case)
        yield from (c for c in each_node_with(case, asks=1) if _questions(c) < _questions(case))


class Reload(DynamicFeature):
    name = "reload"
    requires = "pause"

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return replace(graph, reload=any(node.asks for node in graph.nodes))


def _beside_a_role(graph: Graph, start: int) -> Iterator[Graph]:
    """A plain node asks, in the very superstep of one that is handled, mapped or checking."""
    handled = {node.depends_on[0] for node in graph.nodes if node.handler}
    roles = [n for n in graph.nodes if n.id in handled or n.map or n.stream == CHECK]
    plain = (n for n in rotated(graph.nodes, start) if n not in roles and not n.handler)
    for node, role in product(plain, rotated(roles, start)):
        moved = replace(node, depends_on=role.depends_on, asks=1, timeout_ms=None)
        if not node.any_join and node.id not in role.depends_on:
            yield with_nodes(graph, moved)


def _questions(case: Case) -> int:
    return sum(node.asks for node in case.graph.nodes)
