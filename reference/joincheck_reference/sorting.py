"""An order of names that follows their dependencies."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter


def is_in_order(nodes: Iterable[tuple[str, Sequence[str]]]) -> bool:
    """Whether each name comes once, and after its dependencies, as most graphs are declared."""
    seen: set[str] = set()
    for name, dependencies in nodes:
        if name in seen or not seen.issuperset(dependencies):
            return False
        seen.add(name)
    return True


def dependencies_first(before: Mapping[str, Sequence[str]]) -> Iterable[str]:
    return before if is_in_order(before.items()) else TopologicalSorter(before).static_order()
