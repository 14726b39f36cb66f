"""The composition receipt and the release trace. They hold names and hashes, never a body."""

from collections.abc import Collection

from .interpreter import DECISIONS, Decision, Profile, Reason, realised_conflicts
from .model import Graph, Node
from .overlaps import Overlap
from .plan import Plan
from .states import Endings
from .values import Json, State, state_hash

RECEIPT_VERSION = 1

_COMPOSITIONS = {
    Decision.RELEASED: "composed",
    Decision.CONFLICT: "conflict",
    Decision.INVALID: "invalid",
}


def disposition(node: Node, endings: Endings, started: Collection[str]) -> str:
    if node.id in endings.succeeded:
        return "succeeded"
    if node.id in endings.failed:
        return "failed"
    if node.id in endings.skipped:
        return "skipped"
    return "cancelled" if node.id in started else "not_started"


def step_entry(node: Node, endings: Endings, started: Collection[str]) -> Json:
    output = endings.succeeded.get(node.id)
    return {
        "id": node.step,
        "lap": node.lap,
        "disposition": disposition(node, endings, started),
        "writes": sorted(node.changes),
        "output_hash": None if output is None else state_hash(dict(output)),
    }


def conflict_entry(plan: Plan, profile: Profile, pair: Overlap) -> Json:
    later = max(pair.outer, pair.inner, key=lambda node: plan.position[node.id])
    return {
        "steps": {pair.outer.step: pair.outer_path, pair.inner.step: pair.inner_path},
        "kind": "exact" if pair.outer_path == pair.inner_path else "ancestor-descendant",
        "winner": later.step if profile == Profile.DECLARATION_ORDER else None,
    }


def strategy(plan: Plan, profile: Profile, decision: Decision) -> str:
    if decision == Decision.CONFLICT:
        return "rejected"
    if plan.conflicts and profile == Profile.DECLARATION_ORDER:
        return "declaration-order"
    if any(node.joins for node in plan.order):
        return "explicit-join"
    return "declared-reducer" if plan.graph.reducers else "disjoint"


def reducer_entry(graph: Graph, path: str) -> Json:
    schemas = graph.reducer_schemas.get(path)
    return {"name": graph.reducers[path], "schemas_hash": schemas and state_hash(schemas)}


def summary(plan: Plan, profile: Profile, decision: Decision, state: State) -> Json:
    """The fields of a receipt that do not depend on how each node ended."""
    graph = plan.graph
    return {
        "version": RECEIPT_VERSION,
        "graph_id": graph.id,
        "graph_revision": graph.revision,
        "groups": {group["id"]: sorted(group["nodes"]) for group in graph.groups},
        "reducers": {path: reducer_entry(graph, path) for path in graph.reducers},
        "strategy": strategy(plan, profile, decision),
        "combined_state_hash": state_hash(state) if decision == Decision.RELEASED else None,
        "disposition": _COMPOSITIONS.get(decision, "partial"),
    }


def details(plan: Plan, profile: Profile, endings: Endings, started: Collection[str]) -> Json:
    return {
        "steps": [step_entry(node, endings, started) for node in plan.order],
        "conflicts": [conflict_entry(plan, profile, c) for c in realised_conflicts(plan, endings)],
    }


def trace(graph: Graph, reason: Reason, steps: list[Json]) -> Json:
    """`steps` are those of the receipt. Of a node in a loop, the last lap that began counts."""
    required = {node.step for node in graph.nodes if node.required}
    begun = [e for e in steps if e["disposition"] not in ("skipped", "not_started")]
    first_lap = [each for each in steps if each["lap"] == 1]
    results = first_lap + sorted(begun, key=lambda each: each["lap"])
    return {
        "version": RECEIPT_VERSION,
        "graph_revision": graph.revision,
        "policy_revision": graph.policy,
        "admitted": sorted({each["id"] for each in begun}),
        "required": {each["id"]: each["disposition"] for each in results if each["id"] in required},
        "decision": DECISIONS[reason],
        "reason": reason,
    }
