"""Whether a graph may run, in layers: shape, topology, eligibility and authority."""

from collections.abc import Iterator

from ..model import Graph
from . import registry, topology
from .rules import Layer, Problem

__all__ = ["RULES", "Layer", "Problem", "is_valid", "problems"]

RULES = (*topology.RULES, *registry.RULES)


def is_valid(graph: Graph) -> bool:
    return not any(problems(graph))


def problems(graph: Graph) -> Iterator[Problem]:
    """Those of a well-shaped graph. `shape` has the first layer."""
    yield from topology.problems(graph)
    yield from registry.problems(graph)
