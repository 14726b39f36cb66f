from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Feature, Picks, map_nodes, written_paths
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph, Node

PATHS = {"append": "notes", "union": "tags", "sum": "total", "max": "peak"}
MIXES = (("append",), ("append", "sum"), ("union",), ("sum",), ("max",), ("append", "union", "max"))


class Reducers(Feature):
    name = "reducers"
    per_graph = (MIXES, NO_OR_YES)
    per_node = (range(8),)  # a bit for each reducer of the mix

    def implied_by(self, graph: Graph) -> bool:
        return bool(graph.reducers.keys() - graph.reducer_schemas.keys())

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        mix, nest = picks
        parent = "log." if nest and any("." in path for path in written_paths(graph)) else ""
        reducers = {parent + PATHS[name]: name for name in mix}

        def contribute(node: Node, bits: int) -> Node:
            paths = [path for index, path in enumerate(reducers) if bits >> index & 1]
            return replace(node, writes=(*node.writes, *paths))

        return replace(map_nodes(graph, contribute, node_picks), reducers=reducers)

    def simplify(self, case: Case) -> Iterable[Case]:
        for dropped in case.graph.reducers:
            reducers, schemas = (
                {path: value for path, value in each.items() if path != dropped}
                for each in (case.graph.reducers, case.graph.reducer_schemas)
            )
            yield replace(
                case, graph=replace(case.graph, reducers=reducers, reducer_schemas=schemas)
            )
