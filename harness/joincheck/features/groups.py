from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.features.base import FurtherFeature, Picks
from joincheck.features.postconditions import sample_schemas
from joincheck_reference import Graph


class Groups(FurtherFeature):
    name = "groups"
    per_graph = (range(8), range(9), range(9), range(9))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        which, kind, one, other = picks
        looped = {name for loop in graph.loops for name in loop["nodes"]}
        roots = tuple(node.id for node in graph.nodes if node.wait and not node.depends_on)
        options = [roots, *(node.depends_on for node in graph.nodes if len(node.depends_on) > 1)]
        members = [name for name in options[which % len(options)] if name not in looped]
        paths = [path for node in graph.nodes if node.id in members for path in node.writes]
        if not paths:
            return graph
        keys = [paths[each % len(paths)].partition(".")[0] for each in (one, other)]
        group = {"id": "group", "nodes": members, "postconditions": [sample_schemas(*keys)[kind]]}
        return replace(graph, groups=(group,))

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        yield replace(graph, groups=(graph.groups[0] | {"nodes": ["nowhere"]},))
