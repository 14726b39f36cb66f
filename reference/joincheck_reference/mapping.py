"""A map means a node for each item that it may have, and one that collects their results."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from .model import Index, Kind, Node, Origin, Part
from .paths import ABSENT, read
from .values import Json, State, Writes

ITEM = "(item)"


def item_name(step: str, index: Index) -> str:
    return step + "".join(f"[{each}]" for each in index)


def with_items(node: Node) -> Iterator[Node]:
    if not node.map:
        yield node
        return
    items = [
        replace(node, id=item_name(node.id, i), writes=(), part=Part(Kind.ITEM, node.id, i))
        for i in product(*(range(int(most)) for most in node.map["max_items"]))
    ]
    yield from items
    yield Node(
        node.id,
        tuple(each.id for each in items),
        writes=node.writes,
        map=node.map,
        origin=Origin(node.id, node.depends_on),  # an empty map is not a skipped one
        part=Part(Kind.COLLECTOR, node.id),
    )


def item_at(view: State, over: str, index: Index) -> Json:
    """`ABSENT` beyond the end of its list."""
    value = read(view, over)
    for each in index:
        value = value[each] if isinstance(value, list) and each < len(value) else ABSENT
    return value


def collected(collector: Node, view: State, results: Mapping[Index, Writes]) -> Writes:
    def nested(path: str, index: Index) -> Json:
        if len(index) == len(collector.map["max_items"]):
            return results[index][path]
        width = len(item_at(view, collector.map["over"], index))
        return [nested(path, (*index, each)) for each in range(width)]

    return {path: nested(path, ()) for path in collector.writes}
