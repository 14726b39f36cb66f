"""What a rule of admission is, and what it reports."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from ..model import Graph
from ..values import Json


class Layer(StrEnum):
    SHAPE = "shape"
    TOPOLOGY = "topology"
    ELIGIBILITY = "eligibility"
    AUTHORITY = "authority"


class Problem(NamedTuple):
    layer: Layer
    code: str
    node: str | None
    field: str
    """Of the node or, without one, of the graph. Keys below it follow after dots."""
    complaint: str

    @property
    def message(self) -> str:
        return f"{'the graph' if self.node is None else f'node {self.node!r}'} {self.complaint}"

    def to_json(self) -> Json:
        return {"layer": self.layer, "code": self.code, "node": self.node, "field": self.field}


class Rule(NamedTuple):
    layer: Layer
    code: str
    offenders: Callable[[Graph], Iterable[str]]
    """The ids of the nodes that break it."""
    field: str
    complaint: str


def broken(rules: Iterable[Rule], graph: Graph) -> Iterator[Problem]:
    """Once for each rule and node, and the same in whatever order the nodes are declared."""
    for layer, code, offenders, field, complaint in rules:
        for name in sorted(set(offenders(graph))):
            yield Problem(layer, code, name, field, complaint)
