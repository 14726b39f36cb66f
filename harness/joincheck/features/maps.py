from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from joincheck.case import Act, Answer, Case, control_paths
from joincheck.features.base import Picks, map_answers
from joincheck.features.dynamic import DynamicFeature, grown, with_nodes
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph, Node, Plan
from joincheck_reference.admission import is_valid
from joincheck_reference.mapping import item_name
from joincheck_reference.paths import covers, overlap, read
from joincheck_reference.values import Json

_SHAPES = (*[None] * 13, *[(3,)] * 2, (2, 2))


class Maps(DynamicFeature):
    """The request always holds a map's list, and the node's parent may write another."""

    name = "map"
    per_graph = (range(60), ((3,), (3,), (3,), (2, 2)), NO_OR_YES)
    per_node = (_SHAPES, (0, 1, 1, None))  # and which item follows the scripted faults

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        start, usual, by_parent = picks

        def mapped(graph: Graph, node: Node, shape: Json) -> Graph:
            if not set(node.writes).isdisjoint(control_paths(graph)):
                return graph
            over = f"items_{node.id}"
            writes = (f"results_{node.id}", *(path for path in node.writes if path == "x"))
            changed = replace(node, map={"over": over, "max_items": list(shape)}, writes=writes)
            parents = (n for n in graph.nodes if by_parent and n.id in node.depends_on[:1])
            listing = (replace(n, writes=(*n.writes, over)) for n in parents if not n.map)
            return with_nodes(graph, replace(changed, deletes=()), *listing)

        return grown(graph, start, [each[0] for each in node_picks], mapped, usual)

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        lists = {node.map["over"] for node in case.graph.nodes if node.map}

        def aimed(node: Node, number: int, answer: Answer) -> Answer:
            answer = replace(answer, mutates_inputs=False)
            if answer.act is Act.SUCCEED and not answer.delay_ms:
                return answer
            if node.map and (index := node_picks[node.id][1]) is not None:
                return replace(answer, only=item_name("", (index,) * len(node.map["max_items"])))
            if answer.act is Act.FAIL:
                return replace(
                    answer, writes={p: v for p, v in answer.writes.items() if p not in lists}
                )
            return answer

        return map_answers(case, aimed) if lists else case

    def objections(self, case: Case) -> Iterable[str]:
        yield from super().objections(case)
        if any(each.mutates_inputs for answers in case.steps.values() for each in answers):
            yield "a step that changes its inputs could change the list of a map"
        for node in (each for each in case.graph.nodes if each.map and is_valid(case.graph)):
            yield from (f"node {node.id!r}: {each}" for each in _objections(case, node))

    def simplify(self, case: Case) -> Iterable[Case]:
        yield from super().simplify(case)
        for over in (node.map["over"] for node in case.graph.nodes if node.map):
            if items := case.request.get(over):
                yield replace(case, request=case.request | {over: items[:-1]})


def _objections(case: Case, node: Node) -> Iterator[str]:
    graph, over, shape = case.graph, node.map["over"], node.map["max_items"]
    plan = Plan(graph)
    written = [path for each in graph.nodes for path in each.changes]
    for path in node.writes:
        is_parent = any(other != path and covers(path, other) for other in written)
        if is_parent or any(
            overlap(path, each) for each in (*graph.reducers, *control_paths(graph))
        ):
            yield f"a list of results cannot stand at {path!r}"
    lists = [read(case.request, over)]
    for other in (each for each in graph.nodes if any(overlap(over, p) for p in each.changes)):
        if over not in other.writes or over in graph.reducers or plan.unordered(node, other):
            yield f"its list is not settled, for {other.id!r} changes it"
        lists += (each.writes[over] for each in case.steps[other.id] if over in each.writes)
    if not all(_fits(each, shape) for each in lists):
        yield f"the request, and each write to {over!r}, must hold a list within {shape}"


def _fits(value: Json, shape: list[int]) -> bool:
    if not shape:
        return True
    is_list = isinstance(value, list) and len(value) <= shape[0]
    return is_list and all(_fits(each, shape[1:]) for each in value)
