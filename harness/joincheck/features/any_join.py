from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from joincheck.case import Act, Answer, Case
from joincheck.features.base import Picks
from joincheck.features.dynamic import DynamicFeature, first_valid, rotated, with_nodes
from joincheck_reference import Graph, Node
from joincheck_reference.admission import is_valid
from joincheck_reference.racing import race_of


class AnyJoin(DynamicFeature):
    """Turns a run of nodes into a race: one alone, the others in a chain, and then their join."""

    name = "any_join"
    excludes = DynamicFeature.excludes | {"restart", "cancel"}
    per_graph = (range(60), (2, 2, 3, 3, 4))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        start, longest = picks
        waited = [node for node in graph.nodes if node.wait]
        runs = (
            waited[first : first + size + 1]
            for size in range(longest, 1, -1)
            for first in rotated(range(len(waited) - size), start)
        )
        return first_valid(graph, (_as_a_race(graph, each) for each in runs))

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        plain = {n: (Answer({}, delay_ms=case.steps[n][-1].delay_ms),) for n in _racers(case.graph)}
        return replace(case, steps={**case.steps, **plain})

    def objections(self, case: Case) -> Iterable[str]:
        yield from super().objections(case)
        timed = {node.id for node in case.graph.nodes if node.timeout_ms}
        for name in _racers(case.graph) if is_valid(case.graph) else ():
            if name in timed or any(each.act is not Act.SUCCEED for each in case.steps[name]):
                yield f"node {name!r} is in a race, so it must not fail or have a timeout"


def _racers(graph: Graph) -> Iterator[str]:
    for join in (node for node in graph.nodes if node.any_join):
        yield from sorted(race_of(graph.nodes, join))


def _as_a_race(graph: Graph, nodes: list[Node]) -> Graph:
    lone, *chain, join = nodes
    race = {lone.id, *(each.id for each in chain)}
    befores = [lone.depends_on, *((each.id,) for each in chain)]
    racers = [Node(lone.id, lone.depends_on), *map(Node, (each.id for each in chain), befores)]
    moved = (
        replace(
            n, depends_on=tuple(dict.fromkeys(join.id if d in race else d for d in n.depends_on))
        )
        for n in graph.nodes
    )
    whole = Node(join.id, (lone.id, chain[-1].id), writes=join.writes, any_join=True)
    return with_nodes(graph, *moved, *racers, whole)
