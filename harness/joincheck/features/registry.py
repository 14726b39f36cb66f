from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import FurtherFeature, Picks, each_node_with, with_node
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph
from joincheck_reference.values import Json

FLAWS = (
    None,
    None,
    None,
    None,
    "version",
    "contract",
    "placement",
    "destination",
    "grant",
    "rights",
)


class Registry(FurtherFeature):
    """Gives each node a tool that fits it exactly, and then perhaps takes something away."""

    name = "registry"
    per_graph = (FLAWS, range(32))
    per_node = (NO_OR_YES,)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        tools: Json = {}
        for index, (node, (sends,)) in enumerate(zip(graph.nodes, node_picks, strict=True)):
            tool, destination = f"check{index}@1", "audit-log" if sends else None
            tools[tool] = {"reads": None if node.reads is None else list(node.reads)}
            graph = with_node(graph, index, tool=tool, destination=destination)
        caller: Json = {"tools": list(tools), "reads": None}
        flaw, index = picks[0], picks[1] % len(graph.nodes)
        node, tool = graph.nodes[index], list(tools)[index]
        # A path that is a prefix only as text covers nothing.
        narrower = [path[:-1].rstrip(".") or "other" for path in node.reads or ()][:1]
        match flaw:
            case "version":
                graph = with_node(graph, index, tool=tool.replace("@1", "@999"))
            case "contract":
                tools[tool]["reads"] = narrower
            case "placement":
                tools[tool]["placements"] = ["provider"]
            case "destination":
                graph = with_node(graph, index, destination="somewhere-else")
            case "grant":
                caller["tools"].remove(tool)
            case "rights":
                caller["reads"] = narrower
        registry = {"tools": tools, "destinations": ["audit-log"], "caller": caller}
        return replace(graph, registry=registry)

    def simplify(self, case: Case) -> Iterable[Case]:
        yield from each_node_with(case, tool=None, destination=None)
        yield from super().simplify(case)
        if registry := case.graph.registry:
            used = {node.tool for node in case.graph.nodes}
            tools = {name: each for name, each in registry["tools"].items() if name in used}
            granted = [name for name in registry["caller"]["tools"] if name in used]
            smaller = registry | {"tools": tools, "caller": registry["caller"] | {"tools": granted}}
            yield replace(case, graph=replace(case.graph, registry=smaller))
