from collections.abc import Sequence
from dataclasses import replace

from joincheck.case import named_paths
from joincheck.features.base import Feature, Picks, map_nodes
from joincheck_reference import Graph, Node
from joincheck_reference.paths import overlap

# `doc` beside `docs` and `doc.meta` beside `doc.metal` are prefixes as text, but not as paths.
PATHS = (
    "doc.title",
    "doc",
    "doc",
    "doc.body",
    "doc.meta.lang",
    "doc.meta",
    "docs.title",
    "doc.metal",
    "doc.meta.size",
)


class NestedPaths(Feature):
    name = "nested_paths"
    per_node = ((None, *PATHS), (None,) * 14 + PATHS)

    def implied_by(self, graph: Graph) -> bool:
        return any("." in path for path in named_paths(graph))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        def nest(node: Node, *paths: str | None) -> Node:
            for path in filter(None, paths):
                if not any(overlap(path, other) for other in node.writes):
                    node = replace(node, writes=(*node.writes, path))
            return node

        return map_nodes(graph, nest, node_picks)
