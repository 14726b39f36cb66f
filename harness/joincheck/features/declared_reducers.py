from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import FurtherFeature, Picks, map_nodes
from joincheck_reference import Graph, Node

# Each has a path, a reducer, and schemas for input and output that some values break.
DECLARED = (
    ("veto", "any_veto", {"type": "boolean"}, {"type": "boolean"}),
    ("veto", "any_veto", {"type": "boolean"}, {"const": False}),
    ("score", "sum", {"type": "integer", "minimum": 1}, {"type": "integer"}),
    ("score", "sum", {"type": "integer"}, {"type": "integer", "maximum": 8}),
    ("findings", "append", {"minItems": 1, "items": {"type": "string"}}, {"maxItems": 3}),
)


class DeclaredReducers(FurtherFeature):
    name = "declared_reducers"
    per_graph = (DECLARED,)
    per_node = ((True, True, False),)

    def implied_by(self, graph: Graph) -> bool:
        return "any_veto" in graph.reducers.values()

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        path, name, takes, gives = picks[0]

        def contribute(node: Node, wanted: bool) -> Node:
            return replace(node, writes=(*node.writes, path)) if wanted else node

        return replace(
            map_nodes(graph, contribute, node_picks),
            reducers={**graph.reducers, path: name},
            reducer_schemas={path: {"input": takes, "output": gives}},
        )

    def objections(self, case: Case) -> Iterable[str]:
        for path in sorted(case.graph.reducer_schemas.keys() - case.graph.reducers.keys()):
            yield f"{path!r} has reducer schemas, and no reducer"
