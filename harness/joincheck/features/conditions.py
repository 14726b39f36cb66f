from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from joincheck.case import Answer, Case
from joincheck.features.base import FurtherFeature, Picks, map_answers, with_value
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph, Node, Plan
from joincheck_reference.admission import is_valid
from joincheck_reference.paths import ABSENT, overlap, write
from joincheck_reference.reducers import REDUCERS
from joincheck_reference.values import Json, same


class Conditions(FurtherFeature):
    """Each condition has a key of its own, which the node's parent and a sibling may write."""

    name = "conditions"
    per_node = ((*[ABSENT] * 5, "go", "go", False, True, None), NO_OR_YES, NO_OR_YES, range(8))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        nodes = {node.id: node for node in graph.nodes}
        for index, (node, own) in enumerate(zip(graph.nodes, node_picks, strict=True), 1):
            equals, by_parent, by_sibling, _ = own
            if equals is ABSENT or node.joins:
                continue
            path = f"route{index}"
            nodes[node.id] = replace(nodes[node.id], when={"path": path, "equals": equals})
            siblings = [n.id for n in graph.nodes if n.depends_on == node.depends_on and n != node]
            for name in (*node.depends_on[:by_parent], *siblings[:by_sibling]):
                nodes[name] = replace(nodes[name], writes=(*nodes[name].writes, path))
        return replace(graph, nodes=tuple(nodes.values()))

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        request = dict(case.request)
        for node in (each for each in case.graph.nodes if each.when):
            path, equals, bits = node.when["path"], node.when["equals"], node_picks[node.id][3]
            write(request, path, (ABSENT, equals, equals, unlike(equals))[bits % 4])
            case = map_answers(case, partial(_routed, node, bits < 4))
        return replace(case, request=request)

    def objections(self, case: Case) -> Iterable[str]:
        if not is_valid(case.graph):
            return
        plan = Plan(case.graph)
        for node in (each for each in plan.order if each.when):
            earlier = (n for n in plan.order if n.wait and plan.depth[n.id] < plan.depth[node.id])
            yield from unsettled_condition(
                plan, node.when, (n for n in earlier if plan.unordered(n, node))
            )


def _routed(reader: Node, holds: bool, writer: Node, number: int, answer: Answer) -> Answer:
    """A sibling says the opposite of the parent, and must not be heard."""
    path, equals = reader.when["path"], reader.when["equals"]
    agrees = holds == (writer.id in reader.depends_on)
    return with_value(answer, path, equals if agrees else unlike(equals))


def unlike(value: Json) -> Json:
    return not value if isinstance(value, bool) else f"not {value}"


def unsettled_condition(plan: Plan, condition: Json, rivals: Iterable[Node]) -> Iterator[str]:
    """`rivals` are unordered nodes whose writes some correct executors would have committed."""
    path, reducers = condition["path"], plan.graph.reducers
    blanks = REDUCERS[reducers[path]].blanks if path in reducers else ()
    if any(same(condition["equals"], blank) for blank in blanks):
        yield f"the condition on {path!r} tells an unwritten reducer path from its identity"
    if any(overlap(path, pair.outer_path) for pair in plan.conflicts):
        yield f"the condition on {path!r} depends on a conflict"
    for other in rivals:
        if any(overlap(path, each) for each in other.changes):
            yield f"the condition on {path!r} may or may not see the write of {other.step!r}"
