"""Subgraphs as most engines want them: a node that holds a graph."""

from typing import Any

from joincheck.features import FEATURES
from joincheck_reference import Graph, Node

Record = dict[str, Any]


def folded(graph: Record) -> Record:
    """Each outermost subgraph becomes one plain node, whose `graph` may have subgraphs again."""
    while graph.get("subgraphs"):
        graph = _fold(graph, max(graph["subgraphs"], key=lambda each: len(each["nodes"])))
    return graph


def _fold(graph: Record, subgraph: Record) -> Record:
    members, name = set(subgraph["nodes"]), f"(subgraph {subgraph['id']})"
    inside = [node for node in graph["nodes"] if node["id"] in members]

    def outside(names: list[str]) -> list[str]:
        return list(dict.fromkeys(name if each in members else each for each in names))

    def within(key: str) -> list[Record]:
        sets = graph.get(key, ())
        return [each for each in sets if each is not subgraph and members >= set(each["nodes"])]

    def around(key: str) -> list[Record]:
        sets = (each for each in graph.get(key, ()) if not members >= set(each["nodes"]))
        return [each | {"nodes": outside(each["nodes"])} for each in sets]

    def gathered(key: str) -> list[str]:
        return list(dict.fromkeys(each for node in inside for each in node.get(key, ())))

    inner = [n | {"depends_on": [d for d in n["depends_on"] if d in members]} for n in inside]
    before = tuple(each for each in gathered("depends_on") if each not in members)
    plain = Node(name, before, writes=tuple(gathered("writes")), deletes=tuple(gathered("deletes")))
    [whole] = Graph((plain,)).to_json(FEATURES)["nodes"]
    whole["graph"] = graph | {"nodes": inner} | {k: within(k) for k in ("loops", "subgraphs")}
    nodes = [
        whole if node is inside[0] else node | {"depends_on": outside(node["depends_on"])}
        for node in graph["nodes"]
        if node is inside[0] or node["id"] not in members
    ]
    return graph | {"nodes": nodes} | {key: around(key) for key in ("loops", "subgraphs")}
