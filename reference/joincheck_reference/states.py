"""From what the nodes delivered to the states that follow: views, inputs and the combined state."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import NamedTuple

from .model import Graph, Node
from .paths import ABSENT, read, write
from .plan import Plan
from .reducers import REDUCERS
from .values import Json, State, Writes


class Endings(NamedTuple):
    """How the nodes settled. One that is in no field was cancelled or never started."""

    succeeded: Mapping[str, Writes]
    failed: Collection[str]
    skipped: Collection[str] = ()

    def has_settled(self, name: str) -> bool:
        return name in self.succeeded or name in self.failed or name in self.skipped


def merge(graph: Graph, request: State, results: Iterable[Writes]) -> State:
    """Apply writes in the order given: through its reducer if a path has one, else replacing."""
    state = dict(request)
    operands: dict[str, list[Json]] = {}
    for writes in results:
        for path, value in writes.items():
            if path in graph.reducers:
                operands.setdefault(path, [read(state, path)]).append(value)
            write(state, path, value)
    for path, values in operands.items():
        present = [each for each in values if each is not ABSENT]
        write(state, path, REDUCERS[graph.reducers[path]].fold(present))
    return state


def effect(node: Node, writes: Writes) -> Writes:
    """What a success does to the state. A deletion is a write of `ABSENT`."""
    if node.part and not node.writes:  # an item's result or an answer is for its owner alone
        return {}
    return {**writes, **dict.fromkeys(node.deletes, ABSENT)} if node.deletes else writes


def state_after(plan: Plan, request: State, endings: Endings, nodes: Iterable[Node]) -> State:
    results = endings.succeeded
    return merge(plan.graph, request, (effect(n, results[n.id]) for n in nodes if n.id in results))


def state_before(plan: Plan, request: State, endings: Endings, node: Node) -> State:
    return state_after(plan, request, endings, plan.ancestors(node))


def offers(plan: Plan, endings: Endings, join: Node, path: str) -> State:
    """What each of a join's dependencies wrote at or below a path that it owns, by name."""
    alone = (
        (plan.nodes[name].step, merge(plan.graph, {}, [endings.succeeded.get(name, {})]))
        for name in join.feeders
    )
    return {name: value for name, state in alone if (value := read(state, path)) is not ABSENT}


def with_offers(plan: Plan, endings: Endings, node: Node, state: State) -> State:
    view = dict(state)
    for path in node.joins:
        write(view, path, offers(plan, endings, node, path))
    return view


def view(plan: Plan, request: State, endings: Endings, node: Node) -> State:
    return with_offers(plan, endings, node, state_before(plan, request, endings, node))


def inputs(node: Node, view: State) -> State:
    if node.reads is None:
        return view
    return {path: value for path in node.reads if (value := read(view, path)) is not ABSENT}


def combined(plan: Plan, request: State, endings: Endings) -> State:
    return state_after(plan, request, endings, (node for node in plan.order if node.wait))


def spellings(graph: Graph, state: State) -> Iterable[State]:
    """`state`, with each unwritten reducer path either absent or holding its identity."""
    unwritten = [path for path in graph.reducers if read(state, path) is ABSENT]
    options = ((ABSENT, *REDUCERS[graph.reducers[path]].blanks) for path in unwritten)
    for values in product(*options):
        spelling = dict(state)
        for path, value in zip(unwritten, values, strict=True):
            write(spelling, path, value)
        yield spelling
