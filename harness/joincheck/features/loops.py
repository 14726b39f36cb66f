from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from joincheck.case import Answer, Case
from joincheck.features.base import FurtherFeature, Picks, map_answers, with_value
from joincheck.features.conditions import unlike, unsettled_condition
from joincheck.generation.values import Values
from joincheck_reference import Graph, Node, Plan
from joincheck_reference.admission import is_valid

AGAIN = "again"


class Loops(FurtherFeature):
    """Makes a run of nodes a loop, which each other waited-for node comes before or after."""

    name = "loops"
    excludes = frozenset({"phases"})
    per_graph = (range(8), (1, 2, 3, 3, 4), (2, 2, 3), (1, 1, 0, 2, 9))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        start, size, max_laps, _ = picks
        waited = [node for node in graph.nodes if node.wait]
        start %= max(1, len(waited) - size + 1)
        before, members, after = waited[:start], waited[start:][:size], waited[start + size :]
        consumed = {name for node in before for name in node.depends_on}
        changed = {
            **_after(members, [node.id for node in before if node.id not in consumed]),
            **_after(after, [members[-1].id]),
        }
        last = changed[members[-1].id]
        changed[last.id] = replace(last, writes=(*last.writes, AGAIN))
        condition = {"path": AGAIN, "equals": True}
        loop = {"nodes": [node.id for node in members], "while": condition, "max_laps": max_laps}
        return replace(graph, nodes=tuple(changed.get(n.id, n) for n in graph.nodes), loops=(loop,))

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        values, steps, repeats = Values(case.graph), dict(case.steps), picks[3]
        first_success = {name: len(answers) for name, answers in steps.items()}
        for loop in case.graph.loops:
            for node in (each for each in case.graph.nodes if each.id in loop["nodes"]):
                fresh = (len(steps[node.id]) + lap for lap in range(1, loop["max_laps"] + 1))
                steps[node.id] += tuple(Answer(values.writes(node, number)) for number in fresh)

        def decide(node: Node, number: int, answer: Answer) -> Answer:
            for loop in (each for each in case.graph.loops if node.id in each["nodes"]):
                path, equals = loop["while"]["path"], loop["while"]["equals"]
                goes_on = number - first_success[node.id] < repeats
                answer = with_value(answer, path, equals if goes_on else unlike(equals))
            return answer

        return map_answers(replace(case, steps=steps), decide)

    def flaws(self, graph: Graph, index: int, other: int) -> Iterable[Graph]:
        loop = graph.loops[0]
        yield replace(graph, loops=(loop | {"nodes": [*loop["nodes"], "nowhere"]},))
        yield replace(
            graph, loops=(loop | {"nodes": list({graph.nodes[i].id: 0 for i in (0, -1)})},)
        )

    def objections(self, case: Case) -> Iterable[str]:
        if not is_valid(case.graph):
            return
        plan = Plan(case.graph)
        for loop in case.graph.loops:
            members = [plan.nodes[name] for name in loop["nodes"]]
            outside = (node for node in plan.order if node.step not in loop["nodes"])
            rivals = (node for node in outside if any(plan.unordered(node, m) for m in members))
            yield from unsettled_condition(plan, loop["while"], rivals)

    def simplify(self, case: Case) -> Iterable[Case]:
        yield from super().simplify(case)
        shorter = tuple(each | {"max_laps": min(2, each["max_laps"])} for each in case.graph.loops)
        yield replace(case, graph=replace(case.graph, loops=shorter))


def _after(nodes: list[Node], names: list[str]) -> dict[str, Node]:
    """The nodes, with those that depend on none of the others made to depend on `names`."""
    own = {node.id for node in nodes}
    return {
        node.id: replace(node, depends_on=tuple(dict.fromkeys((*node.depends_on, *names))))
        if own.isdisjoint(node.depends_on)
        else node
        for node in nodes
    }
