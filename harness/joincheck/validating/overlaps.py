"""The reference's conflicts and stale reads, as far as they are certain, grouped for a reader."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, product
from typing import NamedTuple

from joincheck.validating.findings import MAX_NAMES_SHOWN, in_words, listed
from joincheck.validating.ordering import Ordering
from joincheck_reference import Node
from joincheck_reference.bitsets import BitSet, members
from joincheck_reference.paths import covers, prefixes

EXACT, NESTED = "conflict-exact", "conflict-nested"


class Conflict(NamedTuple):
    """Nodes that conflict at one path: each with another of them, directly or through others."""

    code: str
    path: str
    """The outer one."""
    writers: list[Node]
    """In canonical order, and each in its first lap alone."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(node.step for node in self.writers)

    def inner_paths(self, node: Node) -> list[str]:
        return [path for path in node.changes if path != self.path and covers(self.path, path)]

    def path_of(self, node: Node) -> str:
        return self.path if self.path in node.changes else self.inner_paths(node)[0]

    def describe(self) -> str:
        if self.code == EXACT:
            deletes = any(self.path in node.deletes for node in self.writers)
            return f"{listed(self.names)} {'change' if deletes else 'write'} {self.path!r}"
        outer = [node.step for node in self.writers if self.path in node.changes]
        inner = [node for node in self.writers if self.inner_paths(node)]
        paths = list(dict.fromkeys(path for node in inner for path in self.inner_paths(node)))
        return (
            f"{self.path!r} is replaced by {listed(outer)}, and {listed(paths)} "
            f"changed by {listed([node.step for node in inner])}"
        )


class StaleRead(NamedTuple):
    reader: Node
    path: str
    writers: list[Node]
    """The first few, in canonical order."""
    has_more: bool

    def describe_writers(self) -> str:
        names = [repr(node.step) for node in self.writers] + ["others"] * self.has_more
        return in_words(names, len(names))


def conflicts(ordering: Ordering) -> list[Conflict]:
    """By path, in the order that these are first changed."""
    plan = ordering.plan
    clashing: defaultdict[tuple[str, str], list[BitSet]] = defaultdict(list)
    for each in plan.conflicts.clashes:
        clash, path = each.without(~ordering.alike[each.inner]), each.outer_path
        if clash.outers and ordering.perhaps_joined.isdisjoint(prefixes(path)):
            clashing[path, EXACT if path == clash.inner_path else NESTED].append(clash.nodes)
    found: dict[object, Conflict] = {}
    paths = dict.fromkeys(path for node in plan.order for path in node.changes)
    for path, code in product(paths, (EXACT, NESTED)):
        groups = _merged(clashing[path, code])
        for group in sorted(groups, key=plan.changers.at(path).__and__):
            conflict = Conflict(code, path, _first_laps(plan.nodes_in(group)))
            found.setdefault((code, path, frozenset(conflict.names)), conflict)
    return list(found.values())


def stale_reads(ordering: Ordering) -> list[StaleRead]:
    plan = ordering.plan
    found: dict[object, StaleRead] = {}
    for node, alike in zip(plan.order, ordering.alike, strict=True):
        for path in node.reads or ():
            if (writers := plan.rivals(node, path) & alike) and (node.step, path) not in found:
                first = (plan.order[each] for each in islice(members(writers), MAX_NAMES_SHOWN))
                has_more = writers.bit_count() > MAX_NAMES_SHOWN
                found[node.step, path] = StaleRead(node, path, _first_laps(first), has_more)
    return list(found.values())


def _first_laps(nodes: Iterable[Node]) -> list[Node]:
    by_step: dict[str, Node] = {}
    for node in nodes:
        by_step.setdefault(node.step, node)
    return list(by_step.values())


def _merged(sets: Iterable[BitSet]) -> list[BitSet]:
    """Those that share a node become one. Such a set is most often among the latest."""
    groups: list[BitSet] = []
    seen = 0
    for nodes in sets:
        shared, index = nodes & seen, len(groups)
        while shared:
            index -= 1
            if groups[index] & shared:
                shared &= ~groups[index]
                nodes |= groups.pop(index)
        groups.append(nodes)
        seen |= nodes
    return groups
