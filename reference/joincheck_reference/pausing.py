"""A pause means a node before the one that asks, whose step is the caller's answer."""

from collections.abc import Iterator
from dataclasses import replace

from .model import Kind, Node, Part

ANSWERS = "(answers)"


def question_name(step: str, number: int) -> str:
    return f"{step}?{number}"


def with_questions(node: Node) -> Iterator[Node]:
    """The first question takes over whatever decides if and when the node starts."""
    part = Part(Kind.QUESTION, node.owner, node.part.index if node.part else ())
    for number in range(1, node.asks + 1):
        name = question_name(node.id, number)
        yield Node(
            name,
            node.depends_on,
            phase=node.phase,
            map=node.map,
            any_join=node.any_join,
            handler=node.handler,
            part=part,
        )
        node = replace(node, depends_on=(name,), any_join=False, handler=False)
    yield node
