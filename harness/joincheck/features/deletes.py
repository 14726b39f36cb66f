from collections.abc import Mapping, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import FurtherFeature, Picks, map_nodes, written_paths
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph, Node
from joincheck_reference.paths import overlap


class Deletes(FurtherFeature):
    name = "deletes"
    per_node = ((None,) * 12 + tuple(range(12)), NO_OR_YES)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        paths = ["old", *(path for path in written_paths(graph) if path not in graph.reducers)]

        def delete(node: Node, which: int | None, _: bool) -> Node:
            options = [p for p in paths if not any(overlap(p, own) for own in node.writes)]
            return (
                node if which is None else replace(node, deletes=(options[which % len(options)],))
            )

        return map_nodes(graph, delete, node_picks)

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        """Mostly, there is something to delete."""
        nodes = (node for node in case.graph.nodes if not node_picks[node.id][1])
        keys = (path for node in nodes for path in node.deletes if "." not in path)
        return replace(case, request={key: {"stale": True} for key in keys} | case.request)
