"""Phases, loops, maps and the like mean what the plain DAG means that they unfold into."""

from collections.abc import Iterable
from dataclasses import replace

from .handling import with_handlers
from .mapping import with_items
from .model import INPUT, OUTPUT, TRACE, Graph, Node, Origin
from .pausing import with_questions
from .racing import with_races
from .values import Json


def expanded(graph: Graph) -> Graph:
    """With a node for each name that can be called, and for each map's collector."""
    if not any(node.map or node.asks or node.handler or node.any_join for node in graph.nodes):
        return graph
    whole = with_handlers(list(with_races(graph.nodes)))
    nodes = tuple(n for node in whole for item in with_items(node) for n in with_questions(item))
    loops = (e | {"nodes": [n.id for n in nodes if n.owner in e["nodes"]]} for e in graph.loops)
    return replace(graph, nodes=nodes, loops=tuple(loops))


def unfolded(graph: Graph) -> Graph:
    graph = expanded(graph)
    nodes = _with_phases(graph.nodes)
    for loop in graph.loops:
        nodes = _with_laps(nodes, loop)
    return graph if nodes is graph.nodes else replace(graph, nodes=nodes)


def input_checks(nodes: Iterable[Node]) -> list[Node]:
    """The nodes that the input boundary waits for."""
    return [node for node in nodes if node.phase == INPUT and node.wait]


def _with_phases(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    """Output nodes come after all input checks, and trace nodes read nothing."""
    outputs = {node.id for node in nodes if node.phase == OUTPUT}
    if len(outputs) == len(nodes):
        return nodes
    checks = [node.id for node in input_checks(nodes)]

    def placed(node: Node) -> Node:
        if node.phase == TRACE:
            return replace(node, reads=())
        if node.phase == INPUT or outputs.intersection(node.depends_on):
            return node
        return replace(node, depends_on=_distinct(node.depends_on, checks), origin=_origin(node))

    return tuple(map(placed, nodes))


def _with_laps(nodes: tuple[Node, ...], loop: Json) -> tuple[Node, ...]:
    """Each lap is a copy of the members that comes after the whole lap before it."""
    members, laps = set(loop["nodes"]), range(1, int(loop["max_laps"]) + 1)
    racers = {node.id for node in nodes if not node.wait}
    awaited = [name for name in loop["nodes"] if name not in racers]

    def in_lap(names: Iterable[str], lap: int) -> tuple[str, ...]:
        return tuple(f"{n} (lap {lap})" if n in members and lap > 1 else n for n in names)

    def again(node: Node, lap: int) -> Node:
        before = in_lap(awaited, lap - 1)
        implied = before if members.isdisjoint(node.depends_on) else ()
        return replace(
            node,
            id=in_lap([node.id], lap)[0],
            depends_on=in_lap(node.depends_on, lap) + implied,
            origin=Origin(node.id, in_lap(node.feeders, lap), lap, before, loop["while"]),
        )

    def after_the_loop(node: Node) -> Node:
        feeders = _distinct(*(in_lap(node.feeders, lap) for lap in laps))
        depends_on = _distinct(node.depends_on, in_lap(awaited, laps[-1]))
        return replace(node, depends_on=depends_on, origin=_origin(node)._replace(feeders=feeders))

    first = (
        node if node.id in members or members.isdisjoint(node.depends_on) else after_the_loop(node)
        for node in nodes
    )
    return (*first, *(again(n, lap) for lap in laps[1:] for n in nodes if n.id in members))


def _origin(node: Node) -> Origin:
    return node.origin or Origin(node.id, node.depends_on)


def _distinct(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for group in groups for name in group))
