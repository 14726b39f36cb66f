"""An any-join means a node that starts where its race does, once a racer has arrived.

The racers become detached, since an executor may drop them or leave them running.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from .model import CONTINUE, Kind, Node, Part


def race_of(nodes: Sequence[Node], join: Node) -> set[str]:
    """Its dependencies, and their ancestors up to where they part."""
    before = {node.id: node.depends_on for node in nodes}

    def ancestors(name: str) -> set[str]:
        found, pending = set(), list(before[name])
        for each in pending:
            pending += () if each in found else before[each]
            found.add(each)
        return found

    return ancestors(join.id).difference(set(before).intersection(*map(ancestors, join.depends_on)))


def with_races(nodes: Sequence[Node]) -> Iterator[Node]:
    changed = {}
    for join in (each for each in nodes if each.any_join):
        race = race_of(nodes, join)
        racers = [node for node in nodes if node.id in race]
        start = (name for node in racers for name in node.depends_on if name not in race)
        changed[join.id] = replace(join, depends_on=tuple(dict.fromkeys(start)))
        for node in racers:
            part = Part(Kind.ARRIVAL if node.id in join.depends_on else Kind.RACER, join.id)
            changed[node.id] = replace(
                node, required=False, on_failure=CONTINUE, wait=False, part=part
            )
    return (changed.get(node.id, node) for node in nodes)


def arrivals(nodes: Iterable[Node], join: Node) -> list[Node]:
    """In an unfolded graph, the nodes of which one must succeed before this one starts."""
    own = (node for node in nodes if (node.owner, node.lap) == (join.owner, join.lap))
    return [node for node in own if node.kind is Kind.ARRIVAL]
