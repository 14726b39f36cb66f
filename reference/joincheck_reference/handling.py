"""A handled node means an optional one, and its handler a node that is skipped unless it fails."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .model import CONTINUE, Node


def with_handlers(nodes: Sequence[Node]) -> Iterator[Node]:
    """A handler moves to just after its node, whose place in canonical order it shares."""
    handlers = {node.depends_on[0]: node for node in nodes if node.handler}
    for node in (each for each in nodes if not each.handler):
        also = tuple(handlers[name].id for name in node.depends_on if name in handlers)
        node = replace(node, depends_on=node.depends_on + also) if also else node
        if node.id in handlers:
            yield replace(node, required=False, on_failure=CONTINUE)
            yield handlers[node.id]
        else:
            yield node
