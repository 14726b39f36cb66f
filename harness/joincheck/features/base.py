"""What a feature is: a name, a way to grow it into a graph, and a way to take it out again."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar

from joincheck.case import Answer, Case
from joincheck.generation.choices import Choices
from joincheck_reference import Graph, Node
from joincheck_reference.model import extensions, further_fields
from joincheck_reference.values import Json

Picks = tuple[Any, ...]


class Feature:
    name: ClassVar[str]
    per_graph: ClassVar[Choices] = ()
    per_node: ClassVar[Choices] = ()
    """What Hypothesis chooses for `grow`: once for the graph, and once for each node."""
    share: ClassVar[float] = 0.4
    """The part of the generated cases that try it. Most cases should mix only a few features."""
    excludes: ClassVar[frozenset[str]] = frozenset()
    """Features with which the contract does not say what it means."""
    requires: ClassVar[str | None] = None
    """A feature without which it means nothing."""

    def used_by(self, graph: Graph) -> bool:
        return self.name in features_of_fields(graph) or self.implied_by(graph)

    def implied_by(self, graph: Graph) -> bool:
        """Whether the graph uses it otherwise than by setting a field that belongs to it."""
        return False

    def scripted_in(self, case: Case) -> bool:
        return False

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        """Add the feature. `node_picks` line up with the nodes, which follow their ancestors."""
        return graph

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        """Add the events, values and faults that put it to the test, to any valid graph."""
        return case

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        """Ways to make a graph that uses it invalid, by misusing it at about these nodes."""
        return ()

    def objections(self, case: Case) -> Iterable[str]:
        """Why correct executors may differ on a case that uses it."""
        return ()

    def simplify(self, case: Case) -> Iterable[Case]:
        """Cases with less of the feature. The shrinker discards those that are unfair."""
        yield replace(case, graph=replace(case.graph, **self._fields(Graph)))
        for name, default in self._fields(Node).items():
            yield from each_node_with(case, **{name: default})

    def _fields(self, model: type) -> dict[str, Any]:
        return _defaults(self.name, model)


class FurtherFeature(Feature):
    share = 0.1  # there are many, and most cases should still be about the core


def features_of_fields(graph: Graph) -> set[str]:
    records: tuple[Graph | Node, ...] = (graph, *graph.nodes)
    return {feature for each in records for _, feature in further_fields(each)}


@cache
def _defaults(feature: str, model: type) -> dict[str, Any]:
    return {name: e.default for name, e in extensions(model).items() if e.feature == feature}


def map_nodes(graph: Graph, change: Callable[..., Node], node_picks: Sequence[Picks]) -> Graph:
    """Call `change` with each node, and with its picks as further arguments."""
    pairs = zip(graph.nodes, node_picks, strict=True)
    return replace(graph, nodes=tuple(change(node, *picks) for node, picks in pairs))


def with_node(graph: Graph, index: int, **fields: Any) -> Graph:
    nodes = list(graph.nodes)
    nodes[index] = replace(nodes[index], **fields)
    return replace(graph, nodes=tuple(nodes))


def each_node_with(case: Case, **fields: Any) -> Iterator[Case]:
    """For each node that these values would change, the case with that one node changed."""
    for index, node in enumerate(case.graph.nodes):
        if replace(node, **fields) != node:
            yield replace(case, graph=with_node(case.graph, index, **fields))


def written_paths(graph: Graph) -> list[str]:
    return list(dict.fromkeys(path for node in graph.nodes for path in node.changes))


def map_answers(case: Case, change: Callable[[Node, int, Answer], Answer]) -> Case:
    """Call `change` with each node, the number of each of its answers, and that answer."""
    steps = {
        node.id: tuple(change(node, n, each) for n, each in enumerate(case.steps[node.id], 1))
        for node in case.graph.nodes
    }
    return replace(case, steps=steps)


def with_value(answer: Answer, path: str, value: Json) -> Answer:
    """If it writes to that path at all."""
    return (
        replace(answer, writes={**answer.writes, path: value}) if path in answer.writes else answer
    )


def also_after(graph: Graph, index: int, name: str) -> Graph:
    depends_on = tuple(dict.fromkeys((*graph.nodes[index].depends_on, name)))
    return with_node(graph, index, depends_on=depends_on)
