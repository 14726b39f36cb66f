"""Where a stream's chunks wait: at joins in the outermost graph, which alone sees every check."""

from typing import Any

from joincheck.adapters.wiring import Wire, Wiring, identifier

Record = dict[str, Any]


def is_streamed(graph: Record) -> bool:
    return any(node["stream"] for node in graph["nodes"])


def has_checks(graph: Record) -> bool:
    return any(node["stream"] == "check" for node in graph["nodes"])


def gates(graph: Record, wiring: Wiring) -> dict[str, Wire]:
    """By chunk node: a wire from it, the checks and its ancestors' gates, to its own gate."""
    if not has_checks(graph):
        return {}
    nodes = {node["id"]: node for node in graph["nodes"]}
    step_of = {
        member["id"]: name
        for name, step in wiring.steps.items()
        for member in step.get("graph", {"nodes": [step]})["nodes"]
    }
    checks = [step_of[each] for each, node in nodes.items() if node["stream"] == "check"]
    names = {n: f"{identifier(n)}.gate" for n, node in nodes.items() if node["stream"] == "chunk"}

    def earlier_gates(node_id: str) -> set[str]:
        parents = nodes[node_id]["depends_on"]
        return {g for p in parents for g in ([names[p]] if p in names else earlier_gates(p))}

    return {
        each: Wire(sorted({step_of[each], *checks, *earlier_gates(each)}), name)
        for each, name in names.items()
    }
