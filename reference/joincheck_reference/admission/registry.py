"""The last two layers: whether the tools can do what is asked, and whether the caller may ask."""

from collections.abc import Iterator
from functools import partial

from ..model import Graph, Node
from ..paths import covers
from ..values import Json
from .rules import Layer, Problem, Rule, broken

_NOTHING: Json = {"tools": {}, "destinations": [], "caller": {"tools": [], "reads": []}}


def _registry(graph: Graph) -> Json:
    return graph.registry or _NOTHING


def _with_known_tools(graph: Graph) -> list[tuple[Node, Json]]:
    tools = _registry(graph)["tools"]
    return [(node, tools[node.tool]) for node in graph.nodes if node.tool in tools]


def _reads_beyond(node: Node, paths: list[str] | None) -> bool:
    """On either side, `None` is the whole state."""
    if paths is None or node.reads is None:
        return paths is not None
    return not all(any(covers(path, read) for path in paths) for read in node.reads)


def unregistered_tools(graph: Graph) -> list[str]:
    return [n.id for n in graph.nodes if n.tool and n.tool not in _registry(graph)["tools"]]


def reads_beyond_tools(graph: Graph) -> list[str]:
    return [n.id for n, tool in _with_known_tools(graph) if _reads_beyond(n, tool["reads"])]


def unavailable_placements(graph: Graph) -> list[str]:
    placed = ((node, tool) for node, tool in _with_known_tools(graph) if node.placement)
    return [n.id for n, tool in placed if n.placement not in tool.get("placements", [n.placement])]


def unconfigured_destinations(graph: Graph) -> list[str]:
    known = _registry(graph)["destinations"]
    return [node.id for node in graph.nodes if node.destination and node.destination not in known]


def ungranted_tools(graph: Graph) -> list[str]:
    granted = _registry(graph)["caller"]["tools"]
    return [node.id for node, _ in _with_known_tools(graph) if node.tool not in granted]


def reads_beyond_rights(graph: Graph) -> list[str]:
    rights = _registry(graph)["caller"]["reads"]
    return [node.id for node, _ in _with_known_tools(graph) if _reads_beyond(node, rights)]


_eligible, _permitted = partial(Rule, Layer.ELIGIBILITY), partial(Rule, Layer.AUTHORITY)

RULES = (
    _eligible("unregistered-tool", unregistered_tools, "tool", "uses an unregistered tool"),
    _eligible("reads-beyond-tool", reads_beyond_tools, "reads", "reads more than its tool takes"),
    _eligible(
        "unavailable-placement",
        unavailable_placements,
        "placement",
        "is placed where its tool does not run",
    ),
    _eligible(
        "unconfigured-destination",
        unconfigured_destinations,
        "destination",
        "names a destination that is not configured",
    ),
    _permitted("ungranted-tool", ungranted_tools, "tool", "uses a tool that the caller may not"),
    _permitted(
        "reads-beyond-rights", reads_beyond_rights, "reads", "reads what the caller may not"
    ),
)


def problems(graph: Graph) -> Iterator[Problem]:
    return broken(RULES, graph)
