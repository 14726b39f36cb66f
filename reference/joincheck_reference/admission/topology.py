"""The second layer: whether the nodes fit together."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import networkx as nx

from ..branching import NotNested
from ..model import CONTINUE, HOLD, INPUT, TRACE, Graph
from ..paths import PathIndex
from ..plan import Plan, dependency_graph
from ..sorting import is_in_order
from ..unfolding import unfolded
from . import dynamic
from .rules import Layer, Problem, Rule, broken


def duplicate_ids(graph: Graph) -> list[str]:
    return [name for name, uses in Counter(node.id for node in graph.nodes).items() if uses > 1]


def missing_dependencies(graph: Graph) -> list[str]:
    known = {node.id for node in graph.nodes}
    return [node.id for node in graph.nodes if not known.issuperset(node.depends_on)]


def cycles(graph: Graph) -> set[str]:
    if is_in_order((node.id, node.depends_on) for node in graph.nodes):
        return set()
    edges = dependency_graph(graph)
    rings = [ring for ring in nx.strongly_connected_components(edges) if len(ring) > 1]
    return set(nx.nodes_with_selfloops(edges)).union(*rings)


def phase_inversions(graph: Graph) -> list[str]:
    later = {node.id for node in graph.nodes if node.phase != INPUT}
    return [n.id for n in graph.nodes if n.phase == INPUT and later.intersection(n.depends_on)]


def detached_dependencies(graph: Graph) -> list[str]:
    detached = {node.id for node in graph.nodes if not node.wait}
    return [node.id for node in graph.nodes if detached.intersection(node.depends_on)]


def bad_loop_members(graph: Graph) -> list[str]:
    waited_for = {node.id for node in graph.nodes if node.wait}
    uses = Counter(name for loop in graph.loops for name in loop["nodes"])
    return [name for name, count in uses.items() if count > 1 or name not in waited_for]


def bad_group_members(graph: Graph) -> list[str]:
    looped = {name for loop in graph.loops for name in loop["nodes"]}
    fit = {node.id for node in graph.nodes if node.wait} - looped
    return [name for group in graph.groups for name in group["nodes"] if name not in fit]


def required_but_continuing(graph: Graph) -> list[str]:
    return [node.id for node in graph.nodes if node.required and node.on_failure == CONTINUE]


def required_but_detached(graph: Graph) -> list[str]:
    return [node.id for node in graph.nodes if node.required and not node.wait]


def optional_but_stopping(graph: Graph) -> list[str]:
    return [node.id for node in graph.nodes if not node.required and node.on_failure != CONTINUE]


def ownerless_holds(graph: Graph) -> list[str]:
    return [node.id for node in graph.nodes if node.on_failure == HOLD and not graph.hold]


def traces_with_content(graph: Graph) -> list[str]:
    return [n.id for n in graph.nodes if n.phase == TRACE and (n.wait or n.reads or n.changes)]


def unsound_joins(graph: Graph) -> list[str]:
    joins = (node for node in graph.nodes if node.joins)
    return [n.id for n in joins if n.when or not (n.required and set(n.joins) <= set(n.writes))]


def shared_slots(graph: Graph) -> Iterator[str]:
    if not graph.exclusive_slots:
        return
    number = {node.id: index for index, node in enumerate(graph.nodes)}
    changes = [(node.id, path) for node in graph.nodes for path in node.changes]
    slots = PathIndex((number[name], path) for name, path in changes)
    for name, path in changes:
        sharers = slots.nested_with(path) if path in graph.reducers else slots.overlapping(path)
        if sharers & ~(1 << number[name]):
            yield name


def leaky_loops(graph: Graph) -> list[str]:
    if not graph.loops:
        return []
    laps = unfolded(graph)
    tangled = cycles(laps).union(duplicate_ids(laps))
    members = {name for loop in graph.loops for name in loop["nodes"]}
    return [node.id for node in graph.nodes if node.id in tangled and node.id not in members] or [
        node.step for node in laps.nodes if node.id in tangled
    ]


def crossed_branches(graph: Graph) -> tuple[str, ...]:
    try:
        if graph.branches:
            Plan(graph)
    except NotNested as crossing:
        return crossing.args
    return ()


def stale_reads(graph: Graph) -> list[str]:
    if not any(node.reads for node in graph.nodes):
        return []
    plan = Plan(graph)
    return [
        reader.owner if reader.wait else reader.step
        for reader in plan.order
        if any(plan.rivals(reader, path) for path in reader.reads or ())
    ]


_rule = partial(Rule, Layer.TOPOLOGY)

_STRUCTURE = (
    _rule("duplicate-id", duplicate_ids, "id", "is declared more than once"),
    _rule(
        "missing-dependency",
        missing_dependencies,
        "depends_on",
        "depends on a node that is not declared",
    ),
    _rule("cycle", cycles, "depends_on", "is on a dependency cycle"),
    _rule("phase-inversion", phase_inversions, "depends_on", "is an input node after a later one"),
    _rule("detached-dependency", detached_dependencies, "depends_on", "depends on a detached node"),
    _rule("bad-loop-member", bad_loop_members, "id", "is unknown, detached or in a second loop"),
)
_LOCAL = (
    _rule(
        "required-continues", required_but_continuing, "on_failure", "is required, yet continues"
    ),
    _rule("required-detached", required_but_detached, "wait", "is required, yet not waited for"),
    _rule("optional-stops", optional_but_stopping, "on_failure", "is optional, yet stops the run"),
    _rule("hold-without-owner", ownerless_holds, "on_failure", "holds, but no `hold` is declared"),
    _rule("trace-with-content", traces_with_content, "phase", "traces, yet has data or is awaited"),
    _rule("unsound-join", unsound_joins, "joins", "owns a path that it is not certain to write"),
    _rule("shared-slot", shared_slots, "writes", "shares a slot, and slots are exclusive"),
    _rule("bad-group-member", bad_group_members, "id", "is unknown, detached or in a loop"),
)
# Each of these means nothing unless the structure is sound and those before it hold.
_ORDERED = (
    _rule("leaky-loop", leaky_loops, "depends_on", "both follows a loop and precedes part of it"),
    _rule("crossed-branches", crossed_branches, "depends_on", "is in a fork whose branches cross"),
    _rule("stale-read", stale_reads, "reads", "reads a path that an unordered node writes"),
)
RULES = (*_STRUCTURE, *_LOCAL, *dynamic.RULES, *_ORDERED)


def problems(graph: Graph) -> list[Problem]:
    found = list(broken(_STRUCTURE, graph))
    for rule in (*dynamic.RULES, *_ORDERED) if dynamic.applies(graph) else _ORDERED:
        found = found or list(broken([rule], graph))
    return found + list(broken(_LOCAL, graph))
