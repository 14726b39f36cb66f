"""Ways to end a conflict. Each is tried on the graph, and offered only if it works."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise

from joincheck.fairness import graph_objections
from joincheck.validating.admission import Admission
from joincheck.validating.findings import MAX_NAMES_SHOWN, Fix, in_words, listed
from joincheck.validating.ordering import Ordering
from joincheck.validating.overlaps import EXACT, NESTED, Conflict, conflicts, stale_reads
from joincheck.validating.salvage import Salvage
from joincheck_reference import Graph, Node, Plan
from joincheck_reference.admission.shape import MAX_NODES
from joincheck_reference.model import OUTPUT
from joincheck_reference.reducers import REDUCERS

_EFFORT = 20_000
"""Each trial checks the whole graph. This bounds conflicts times the size of the graph."""


class Fixer:
    def __init__(self, salvage: Salvage, ordering: Ordering) -> None:
        self.salvage, self.graph, self.plan = salvage, salvage.graph, ordering.plan
        size = sum(1 + len((*n.depends_on, *n.changes, *(n.reads or ()))) for n in self.plan.order)
        if self.graph.branches:
            size += len(self.plan.order) ** 2 // 10
        self._conflicts_left = max(1, _EFFORT // max(size, 1))
        self._before: _Faults | None = None

    def fixes(self, conflict: Conflict) -> tuple[Fix, ...] | None:
        """`None` once too many have been tried."""
        if not self._conflicts_left:
            return None
        self._conflicts_left -= 1
        working: dict[str, Fix] = {}
        for fix in self._candidates(conflict):
            if fix.kind not in working and self._works(fix, conflict):
                working[fix.kind] = fix
        return tuple(working.values())

    def _candidates(self, conflict: Conflict) -> Iterator[Fix]:
        if not self.graph.exclusive_slots:  # which neither order nor a join satisfies
            yield dependency_fix(conflict, self.plan, "depends_on")
            yield from self._joins(conflict)
        if conflict.code == EXACT:
            path, (first, *others) = conflict.path, REDUCERS
            text = (
                f"add {path!r}: {first!r} to reducers (or {', '.join(others)}, as the values need)"
            )
            yield Fix("reducer", text, {"reducers": {path: first}})

    def _joins(self, conflict: Conflict) -> Iterator[Fix]:
        names, path, nodes = set(conflict.names), conflict.path, self.graph.nodes
        dependents = [n for n in nodes if names.intersection(n.depends_on) and n.id not in names]
        if join := next((node for node in dependents if names <= set(node.depends_on)), None):
            fields = [field for field in ("joins", "writes") if path not in getattr(join, field)]
            text = f"let {join.id!r} combine them: add {path!r} to its {' and its '.join(fields)}"
            yield Fix("join", text, {"nodes": [{"id": join.id} | {f: [path] for f in fields}]})
        if len(nodes) >= MAX_NODES:
            return
        taken = {node.id for node in nodes}
        ids = (f"join-{path}" + (f"-{number}" if number > 1 else "") for number in count(1))
        name = next(each for each in ids if each not in taken)
        new = {"id": name, "depends_on": list(conflict.names), "writes": [path], "joins": [path]}
        text = f"add a node {name!r} that depends on them, with {path!r} in its joins and writes"
        if (phase := conflict.writers[-1].phase) != OUTPUT:
            new["phase"] = phase
            text += f", in the phase {phase}"
        if dependents:
            text += f", and make {listed([node.id for node in dependents])} depend on it"
        rewired = [{"id": node.id, "depends_on": [name]} for node in dependents]
        yield Fix("join", text, {"nodes": [new, *rewired]})

    def _works(self, fix: Fix, conflict: Conflict) -> bool:
        before = self._before = self._before or _Faults(self.salvage)
        after = _Faults(replace(self.salvage, graph=_applied(fix, self.graph)))
        still = after.conflicted & {(conflict.code, conflict.path, name) for name in conflict.names}
        return not still and after.conflicted <= before.conflicted and after.others <= before.others


def dependency_fix(conflict: Conflict, plan: Plan, field: str) -> Fix:
    """Keeps canonical order, so it makes no cycle. Nothing may depend on a detached node."""
    line = sorted(conflict.writers, key=lambda node: not node.wait)
    outer = [node for node in line if conflict.path in node.changes]
    pairs = list(pairwise(line))
    if conflict.code == NESTED and len(outer) == 1 and outer[0].wait:
        pairs = [(outer[0], node) for node in line if node is not outer[0]]
    edges = [(left.step, right.step) for left, right in pairs if plan.unordered(left, right)]
    shown = (f"{first!r} to the {field} of {then!r}" for first, then in edges[:MAX_NAMES_SHOWN])
    nodes = [{"id": then, "depends_on": [first]} for first, then in edges]
    return Fix("dependency", f"add {in_words(shown, len(edges))}", {"nodes": nodes})


class _Faults:
    """All that is wrong with a graph, in a form that can be compared."""

    def __init__(self, salvage: Salvage) -> None:
        ordering = Ordering(salvage)
        problems = (*Admission(salvage, None).problems, *ordering.problems)
        self.conflicted = {(c.code, c.path, name) for c in conflicts(ordering) for name in c.names}
        self.others: set[object] = {
            *((each.code, each.node, each.field) for each in problems),
            *((each.reader.step, each.path) for each in stale_reads(ordering)),
            *graph_objections(salvage.graph),
        }


def _applied(fix: Fix, graph: Graph) -> Graph:
    additions = {each["id"]: each for each in fix.additions.get("nodes", ())}

    def extended(node: Node) -> Node:
        lists = additions.get(node.id, {}).items()
        more = {k: (*getattr(node, k), *v) for k, v in lists if isinstance(v, list)}
        return replace(node, **more) if more else node  # type: ignore[arg-type]

    taken = {node.id for node in graph.nodes}
    new = Graph.from_json({"nodes": [v for k, v in additions.items() if k not in taken]}).nodes
    reducers = {**graph.reducers, **fix.additions.get("reducers", {})}
    return replace(graph, nodes=(*map(extended, graph.nodes), *new), reducers=reducers)
