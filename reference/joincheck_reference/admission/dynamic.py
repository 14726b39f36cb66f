"""The rules for maps, subgraphs, any-joins, handlers, streams and pauses, on a sound DAG."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import networkx as nx

from ..model import BLOCK, Graph, Node
from ..plan import dependency_graph
from ..racing import race_of
from ..unfolding import expanded
from .rules import Layer, Rule


def _roles(graph: Graph) -> Counter[str]:
    """A node may have only one."""
    roles = Counter(name for node in graph.nodes if node.handler for name in node.depends_on)
    for node in graph.nodes:
        roles[node.id] += sum(map(bool, (node.map, node.handler, node.any_join, node.stream)))
    return roles


def _blocks(node: Node) -> bool:
    return node.required and node.wait and node.on_failure == BLOCK


def _is_split(graph: Graph, names: set[str]) -> bool:
    """Whether a loop or a subgraph holds some of these nodes, but not all."""
    sets = (set(each["nodes"]) for each in (*graph.loops, *graph.subgraphs))
    return any(names & members and names - members for members in sets)


def applies(graph: Graph) -> bool:
    return bool(graph.subgraphs) or any(
        node.map or node.handler or node.any_join or node.stream or node.asks
        for node in graph.nodes
    )


def mixed_roles(graph: Graph) -> list[str]:
    roles = _roles(graph)
    special = (node for node in graph.nodes if roles[node.id])
    return [n.id for n in special if roles[n.id] > 1 or not _blocks(n) or (n.map and n.deletes)]


def unsound_handlers(graph: Graph) -> list[str]:
    needed = {name for node in graph.nodes for name in node.depends_on}
    return [
        node.id
        for node in graph.nodes
        if node.handler
        if len(node.depends_on) != 1
        or node.id in needed
        or _is_split(graph, {node.id, *node.depends_on})
    ]


def unsound_races(graph: Graph) -> Iterator[str]:
    for join in (node for node in graph.nodes if node.any_join):
        race, roles = race_of(graph.nodes, join), _roles(graph)
        whole = race | {join.id}
        racers = (node for node in graph.nodes if node.id in race)
        others = (node for node in graph.nodes if node.id not in whole)
        if (
            len(join.depends_on) < 2
            or any(n.changes or n.asks or roles[n.id] or not _blocks(n) for n in racers)
            or any(race.intersection(node.depends_on) for node in others)
            or _is_split(graph, whole)
        ):
            yield join.id


def unsound_pauses(graph: Graph) -> list[str]:
    return [n.id for n in graph.nodes if n.asks and (not n.wait or n.timeout_ms is not None)]


def bad_subgraph_members(graph: Graph) -> Iterator[str]:
    sets = [set(each["nodes"]) for each in graph.subgraphs]
    yield from set().union(*sets) - {node.id for node in graph.nodes if node.wait}
    for one, other in combinations([*sets, *(set(loop["nodes"]) for loop in graph.loops)], 2):
        yield from one & other if one - other and other - one else ()
    for one, other in combinations(graph.subgraphs, 2):
        yield from other["nodes"] if one["id"] == other["id"] else ()


def leaky_subgraphs(graph: Graph) -> Iterator[str]:
    """A handler goes with its node, so it is left out."""
    edges, handlers = dependency_graph(graph), {n.id for n in graph.nodes if n.handler}
    for members in (set(each["nodes"]) - handlers for each in graph.subgraphs):
        for relatives in (nx.ancestors, nx.descendants):
            each_ones = [relatives(edges, name) for name in members]
            some = set().union(*each_ones) - members - handlers
            yield from some - some.intersection(*each_ones)


def reserved_ids(graph: Graph) -> set[str]:
    if (parts := expanded(graph)) is graph:
        return set()
    return {name for name, uses in Counter(node.id for node in parts.nodes).items() if uses > 1}


_rule = partial(Rule, Layer.TOPOLOGY)

# Each means nothing unless those before it hold.
RULES = (
    _rule("mixed-roles", mixed_roles, "id", "has roles that do not go together"),
    _rule("unsound-handler", unsound_handlers, "handler", "is not a leaf under one node"),
    _rule("unsound-race", unsound_races, "any_join", "has no race that only leads to it"),
    _rule("unsound-pause", unsound_pauses, "asks", "asks, yet is detached or timed"),
    _rule("bad-subgraph-member", bad_subgraph_members, "id", "does not fit its subgraph"),
    _rule("leaky-subgraph", leaky_subgraphs, "depends_on", "is tied to part of a subgraph"),
    _rule("reserved-id", reserved_ids, "id", "has the name of an item or a question"),
)
