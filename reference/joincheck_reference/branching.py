"""Reads a graph as nested forks, whose branches merge whole and in the order declared."""

from collections.abc import Callable, Sequence

from .model import Node

Related = Callable[[Node, Node], bool]


class NotNested(Exception):
    """An edge leads from the middle of one branch into another. It holds the nodes concerned."""


def sections(nodes: Sequence[Node], unordered: Related) -> list[list[Node]]:
    """Parts that run strictly one after the other: a single node, or a fork with its branches."""
    return _components(nodes, unordered)


def branch_order(nodes: Sequence[Node], unordered: Related) -> list[Node]:
    """`nodes` are in canonical order, so branches are met as their first nodes are declared."""
    order: list[Node] = []
    pending = [list(nodes)]
    while pending:
        part = pending.pop()
        if len(part) == 1:
            order += part
            continue
        parts = _components(part, lambda left, right: not unordered(left, right))
        if len(parts) == 1:
            parts = sections(part, unordered)
        if len(parts) == 1:
            raise NotNested(*(node.step for node in part))
        pending += reversed(parts)
    return order


def _components(nodes: Sequence[Node], related: Related) -> list[list[Node]]:
    """Connected parts, in the order of their first nodes. Each keeps the order of `nodes`."""
    parts = []
    while nodes:
        reached, rest = [nodes[0]], nodes[1:]
        for node in reached:
            found = {each.id for each in rest if related(node, each)}
            reached += [each for each in rest if each.id in found]
            rest = [each for each in rest if each.id not in found]
        names = {node.id for node in reached}
        parts.append([node for node in nodes if node.id in names])
        nodes = rest
    return parts
