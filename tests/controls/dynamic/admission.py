"""Whether a graph's topology is valid, and whether it has a conflict."""

import graphlib
import itertools

from controls.dynamic.plan import Plan
from controls.dynamic.state import clash, overlap


def admit(graph):
    """The graph's plan, or None if it is invalid."""
    if not well_formed(graph):
        return None
    try:
        plan = Plan(graph)
    except graphlib.CycleError:
        return None
    return None if reads_stale(plan) else plan


def well_formed(graph):
    nodes = graph["nodes"]
    waited = {node["id"] for node in nodes if node["wait"]}
    members = [name for loop in graph["loops"] for name in loop["nodes"]]
    return (
        len({node["id"] for node in nodes}) == len(nodes)
        and len(set(members)) == len(members)
        and waited.issuperset(members)
        and all(waited.issuperset(node["depends_on"]) for node in nodes)
        and all(node["required"] == (node["on_failure"] == "block") for node in nodes)
        and all(node["wait"] for node in nodes if node["required"])
    )


def reads_stale(plan):
    return any(
        overlap(read, change)
        for one, other in itertools.permutations(plan.turns.values(), 2)
        if plan.unordered(one, other)
        for reader, writer in itertools.product(one.specs, other.specs)
        for read in reader["reads"] or []
        for change in [*writer["writes"], *writer["deletes"]]
    )


def can_conflict(plan):
    waited = [plan.turns[key] for key in plan.waited]
    return any(
        clash(mine, theirs, plan.graph["reducers"])
        for one, other in itertools.combinations(waited, 2)
        if plan.unordered(one, other)
        for mine, theirs in itertools.product(one.specs, other.specs)
    )
