from collections.abc import Mapping, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Picks
from joincheck.features.dynamic import DynamicFeature, failing, grown, with_nodes
from joincheck.generation.choices import chance
from joincheck_reference import Graph, Node
from joincheck_reference.model import CHECK, CHUNK


class Streaming(DynamicFeature):
    name = "streaming"
    excludes = DynamicFeature.excludes | {"restart", "loops"}
    per_graph = (range(60), chance(0.2))
    per_node = ((None, CHUNK, CHUNK, CHECK),)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        def streamed(graph: Graph, node: Node, role: str | None) -> Graph:
            return graph if node.stream else with_nodes(graph, replace(node, stream=role))

        for role in (CHUNK, CHECK):
            wishes = [wish if wish == role else None for (wish,) in node_picks]
            graph = grown(graph, picks[0], wishes, streamed, role)
        return graph

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        checks = [node for node in case.graph.nodes if node.stream == CHECK]
        return failing(case, checks[picks[0] % len(checks)]) if checks and picks[1] else case
