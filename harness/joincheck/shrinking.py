"""Makes a failing case smaller, one edit at a time, for as long as it keeps failing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from joincheck.case import Act, Answer, Case
from joincheck.features import FEATURES, features_used
from joincheck.features.base import with_node
from joincheck.generation.graphs import NAMES
from joincheck.generation.scripts import plain_case
from joincheck.generation.values import Values
from joincheck_reference import Node
from joincheck_reference.values import Json, State, same

MAX_TRIES = 1500
_NODE_SETS = "groups", "loops", "subgraphs"

Edit = Callable[[Case], Iterator[Case]]


def shrink(case: Case, still_fails: Callable[[Case], bool], keep_graph: bool = False) -> Case:
    edits = _SCRIPT_EDITS if keep_graph else _GRAPH_EDITS + _SCRIPT_EDITS
    tried = {repr(case)}
    progress = True
    while progress:
        progress = False
        for edit in edits:
            options = edit(case)
            while len(tried) < MAX_TRIES and (smaller := next(options, None)):
                if (key := repr(smaller)) not in tried:
                    tried.add(key)
                    if still_fails(smaller):
                        case, options, progress = smaller, edit(smaller), True
    return case


def _parts(count: int) -> Iterator[range]:
    """Halves first, then quarters, down to single indexes."""
    size = count
    while size := size // 2:
        for start in reversed(range(0, count, size)):
            yield range(start, min(start + size, count))


def _all_or_part(names: Sequence[str]) -> Iterator[set[str]]:
    for part in (range(len(names)), *_parts(len(names))):
        yield {names[index] for index in part}


def _fewer_nodes(case: Case) -> Iterator[Case]:
    for part in _parts(len(case.graph.nodes)):
        yield from _without_nodes(case, part)


def _fewer_nodes_and_workers(case: Case) -> Iterator[Case]:
    """To exceed a limit takes more nodes than workers, so neither can go down alone."""
    limit, count = case.graph.max_parallel, len(case.graph.nodes)
    if limit and limit > 1 and count > 1:
        tighter = replace(case, graph=replace(case.graph, max_parallel=limit - 1))
        for index in range(count):
            yield from _without_nodes(tighter, range(index, index + 1))


def _without_nodes(case: Case, indexes: range) -> Iterator[Case]:
    kept = [node for index, node in enumerate(case.graph.nodes) if index not in indexes]
    names_kept = {node.id for node in kept}
    dropped = {node.id: node for node in case.graph.nodes if node.id not in names_kept}

    def bypassing(node: Node) -> tuple[str, ...]:
        names = list(node.depends_on)
        for name in names:
            if name in dropped:
                names += [each for each in dropped[name].depends_on if each not in names]
        return tuple(names)

    # Dependents either inherit the dropped nodes' dependencies or just lose the edge.
    for dependencies in (bypassing, lambda node: node.depends_on):
        nodes = tuple(
            replace(node, depends_on=tuple(n for n in dependencies(node) if n not in dropped))
            for node in kept
        )
        yield _with_nodes(case, nodes)


def _with_nodes(case: Case, nodes: Sequence[Node]) -> Case:
    """With nothing left that names any other node."""
    steps = {node.id: case.steps[node.id] for node in nodes}

    def pruned(sets: tuple[Json, ...]) -> tuple[Json, ...]:
        kept = (each | {"nodes": [n for n in each["nodes"] if n in steps]} for each in sets)
        return tuple(each for each in kept if each["nodes"])

    graph = case.graph
    sets: Json = {name: pruned(getattr(graph, name)) for name in _NODE_SETS}
    graph = replace(graph, nodes=tuple(nodes), **sets)
    damage = tuple(each for each in case.damage if each.node in (None, *steps))
    return replace(case, graph=graph, steps=steps, damage=damage)


def _merged_nodes(case: Case) -> Iterator[Case]:
    """Hand a node's edges to another, for when it matters only by its place in the graph."""
    for one, other in combinations(case.graph.nodes[:8], 2):
        for kept, gone in ((one, other), (other, one)):
            nodes = []
            for node in case.graph.nodes:
                names = node.depends_on + (gone.depends_on if node is kept else ())
                renamed = (kept.id if name == gone.id else name for name in names)
                edges = tuple(name for name in dict.fromkeys(renamed) if name != node.id)
                nodes += [] if node is gone else [replace(node, depends_on=edges)]
            yield _with_nodes(case, nodes)


def _fewer_edges(case: Case) -> Iterator[Case]:
    for index, node in enumerate(case.graph.nodes):
        for dropped in node.depends_on:
            rest = tuple(name for name in node.depends_on if name != dropped)
            yield replace(case, graph=with_node(case.graph, index, depends_on=rest))


def _fewer_writes(case: Case) -> Iterator[Case]:
    for index, node in enumerate(case.graph.nodes):
        for dropped in node.writes:
            rest = tuple(path for path in node.writes if path != dropped)
            answers = tuple(
                replace(each, writes={p: v for p, v in each.writes.items() if p != dropped})
                for each in case.steps[node.id]
            )
            graph = with_node(case.graph, index, writes=rest)
            yield replace(case, graph=graph, steps={**case.steps, node.id: answers})


def _fewer_features(case: Case) -> Iterator[Case]:
    for name in sorted(features_used(case), key=list(FEATURES).index):
        yield from FEATURES[name].simplify(case)


def _usual_forms(case: Case) -> Iterator[Case]:
    for dropped in case.graph.forms:
        rest = {key: name for key, name in case.graph.forms.items() if key != dropped}
        yield replace(case, graph=replace(case.graph, forms=rest))


def _first_names(case: Case) -> Iterator[Case]:
    """`j, t, f` become `b, c, a`, which keeps their order. A user's own names stay."""
    names = sorted(case.steps)
    named_elsewhere = case.damage or any(getattr(case.graph, name) for name in _NODE_SETS)
    if set(names) <= set(NAMES) and len(names) <= 26 and not named_elsewhere:
        new = dict(zip(names, NAMES, strict=False))
        nodes = tuple(
            replace(n, id=new[n.id], depends_on=tuple(new.get(d, d) for d in n.depends_on))
            for n in case.graph.nodes
        )
        steps = {new[name]: answers for name, answers in case.steps.items()}
        yield replace(case, graph=replace(case.graph, nodes=nodes), steps=steps)


def _plain_steps(case: Case) -> Iterator[Case]:
    plain = plain_case(case.graph).steps
    for names in _all_or_part([name for name in plain if _differ(case.steps[name], plain[name])]):
        yield replace(case, steps={**case.steps, **{name: plain[name] for name in names}})


def _plainer_steps(case: Case) -> Iterator[Case]:
    values = Values(case.graph)
    for node in case.graph.nodes:
        answers = case.steps[node.id]
        options: list[tuple[Answer, ...]] = []
        for index, answer in enumerate(answers):
            before, after = answers[:index], answers[index + 1 :]
            options += [before + after] if len(answers) > 1 else []
            plainer = _plainer_answers(answer, values.writes(node, index + 1))
            options += [(*before, each, *after) for each in plainer if _differ(each, answer)]
        for option in options:
            yield replace(case, steps={**case.steps, node.id: option})


def _differ(one: object, other: object) -> bool:
    return repr(one) != repr(other)  # `==` takes true for 1


def _plainer_answers(answer: Answer, usual: State) -> Iterator[Answer]:
    yield replace(answer, again=None)
    yield replace(answer, only=None)
    yield replace(answer, mutates_inputs=False)
    yield replace(answer, ignores_cancel=False)
    yield replace(answer, delay_ms=0)
    if answer.act is not Act.SUCCEED or answer.delay_ms:
        yield replace(answer, act=Act.FAIL, delay_ms=0)
    if answer.act is Act.FAIL:
        yield replace(answer, writes={})
    for path, value in answer.writes.items():
        if path in usual and not same(value, usual[path]):
            yield replace(answer, writes={**answer.writes, path: usual[path]})


def _fewer_events(case: Case) -> Iterator[Case]:
    for dropped in case.events:
        yield replace(case, events=tuple(each for each in case.events if each is not dropped))


def _smaller_request(case: Case) -> Iterator[Case]:
    for request in _smaller_objects(case.request):
        yield replace(case, request=request)


def _smaller_objects(state: State) -> Iterator[State]:
    for keys in _all_or_part(list(state)):
        yield {key: value for key, value in state.items() if key not in keys}
    for key, value in state.items():
        if isinstance(value, dict):
            yield from ({**state, key: smaller} for smaller in _smaller_objects(value))


_GRAPH_EDITS: tuple[Edit, ...] = (
    _fewer_nodes,
    _fewer_edges,
    _fewer_writes,
    _fewer_features,
    _fewer_nodes_and_workers,
    _merged_nodes,
    _first_names,
)
_SCRIPT_EDITS: tuple[Edit, ...] = (
    _fewer_events,
    _usual_forms,
    _plain_steps,
    _plainer_steps,
    _smaller_request,
)
