"""What the features of docs/dynamic.md have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from joincheck.case import Act, Answer, Case
from joincheck.features.base import Feature
from joincheck.generation.values import Values
from joincheck_reference import Graph, Node, problems
from joincheck_reference.admission import is_valid

STATIC_ONLY = frozenset(
    {"phases", "hold", "budget", "authority", "redelivery"}
    | {"receipt", "registry", "groups", "branches", "unwired"}
)

T = TypeVar("T")


class DynamicFeature(Feature):
    """These are grown into small graphs of their own, so that they meet."""

    excludes = STATIC_ONLY | {"conditions", "joins"}

    def objections(self, case: Case) -> Iterable[str]:
        """No executor is asked to refuse their misuse."""
        return (problem.message for problem in problems(case.graph))


def rotated(options: Sequence[T], start: int) -> list[T]:
    return [options[(start + index) % len(options)] for index in range(len(options))]


def with_nodes(graph: Graph, *changed: Node) -> Graph:
    by_id = {node.id: node for node in changed}
    return replace(graph, nodes=tuple(by_id.get(node.id, node) for node in graph.nodes))


def without(graph: Graph, gone: Node) -> Iterator[Node]:
    """Its dependents, which now wait for its dependencies."""
    for node in (each for each in graph.nodes if gone.id in each.depends_on):
        names = dict.fromkeys((*node.depends_on, *gone.depends_on))
        yield replace(node, depends_on=tuple(name for name in names if name != gone.id))


def parents_of_joins(graph: Graph) -> set[str]:
    return {name for node in graph.nodes if len(node.depends_on) > 1 for name in node.depends_on}


def first_valid(graph: Graph, options: Iterable[Graph]) -> Graph:
    """The rules of admission know where a feature fits. If it does nowhere, the graph stays."""
    return next(filter(is_valid, options), graph)


def grown(
    graph: Graph,
    start: int,
    wishes: Sequence[T],
    change: Callable[[Graph, Node, T], Graph],
    least: T,
) -> Graph:
    """Grant each node's wish where it fits. If none did, try `least` on one node after another."""
    before = graph
    for index, wish in enumerate(wishes):
        graph = first_valid(graph, [change(graph, graph.nodes[index], wish)] if wish else [])
    if graph != before:
        return graph
    joined = parents_of_joins(graph)  # a join is where most faults show
    nodes = sorted(rotated(graph.nodes, start), key=lambda node: node.id not in joined)
    options = (change(graph, node, least) for node in nodes)
    return first_valid(graph, (each for each in options if each != graph))


def failing(case: Case, node: Node, only: str | None = None, times: int | None = None) -> Case:
    """The node times out or fails after writing, as often as it is tried. A later lap succeeds."""
    failure = Answer(Values(case.graph).writes(node, 0), Act.FAIL, only=only)
    failure = Answer({}, Act.HANG) if node.timeout_ms and not only else failure
    failures = (failure,) * (node.retries + 1 if times is None else times)
    return replace(case, steps={**case.steps, node.id: failures + case.steps[node.id]})
