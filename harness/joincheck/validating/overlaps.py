"""Conflicts and stale reads, found for sets of nodes at once rather than pair by pair.

`Plan.conflicts` and the rule `stale-read` define them. A property test holds this to those.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from joincheck.validating.findings import MAX_NAMES_SHOWN, in_words, listed
from joincheck.validating.ordering import NodeSet, Ordering, positions
from joincheck_reference import Node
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


@dataclass
class _Changers:
    everyone: NodeSet = 0
    deleters: NodeSet = 0


class Overlaps:
    def __init__(self, ordering: Ordering) -> None:
        self.ordering = ordering
        self._at: defaultdict[str, _Changers] = defaultdict(_Changers)
        self._below: defaultdict[str, _Changers] = defaultdict(_Changers)
        self._feeders: defaultdict[str, list[NodeSet]] = defaultdict(list)
        """For a path, the dependencies of each join that owns it."""
        for position, node in enumerate(ordering.nodes):
            for path in node.changes:
                for changers in (self._at[path], *(self._below[p] for p in prefixes(path)[:-1])):
                    changers.everyone |= 1 << position
                    changers.deleters |= (path in node.deletes) << position
            for path in node.joins:
                self._feeders[path].append(ordering.set_of(node.feeders))

    def conflicts(self) -> list[Conflict]:
        found: dict[object, Conflict] = {}
        for path, here in self._at.items():
            if self.ordering.perhaps_joined.intersection(prefixes(path)):
                continue
            exact = None if path in self.ordering.plan.graph.reducers else here
            for code, others in ((EXACT, exact), (NESTED, self._below.get(path))):
                for group in _merged(self._clashes(path, here, others)) if others else ():
                    conflict = Conflict(code, path, self._steps(positions(group)))
                    found.setdefault((code, path, frozenset(conflict.names)), conflict)
        return list(found.values())

    def stale_reads(self) -> list[StaleRead]:
        found: dict[object, StaleRead] = {}
        for node, unordered in zip(self.ordering.nodes, self.ordering.unordered, strict=True):
            for path in node.reads or ():
                writers = 0
                for changers in (self._below.get(path), *map(self._at.get, prefixes(path))):
                    writers |= changers.everyone & unordered if changers else 0
                if writers and (node.step, path) not in found:
                    first = self._steps(islice(positions(writers), MAX_NAMES_SHOWN))
                    has_more = writers.bit_count() > MAX_NAMES_SHOWN
                    found[node.step, path] = StaleRead(node, path, first, has_more)
        return list(found.values())

    def _clashes(self, path: str, here: _Changers, others: _Changers) -> Iterator[NodeSet]:
        """Each node that changes `path`, together with its rivals among `others`."""
        joins = [each for prefix in prefixes(path) for each in self._feeders.get(prefix, ())]
        for position in positions(here.everyone):
            node, rivals = 1 << position, others.everyone & self.ordering.unordered[position]
            for feeders in joins:
                if node & feeders & ~here.deleters:
                    rivals &= ~feeders | others.deleters
            if rivals:
                yield node | rivals

    def _steps(self, found: Iterable[int]) -> list[Node]:
        first_laps: dict[str, Node] = {}
        for node in (self.ordering.nodes[position] for position in found):
            first_laps.setdefault(node.step, node)
        return list(first_laps.values())


def _merged(sets: Iterable[NodeSet]) -> list[NodeSet]:
    """Those that share a node become one."""
    groups: list[NodeSet] = []
    for nodes in sets:
        shared = sum(group for group in groups if group & nodes)
        groups = [*(group for group in groups if not group & nodes), nodes | shared]
    return groups
