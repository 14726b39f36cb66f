from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from joincheck.case import Case, Damage
from joincheck.features.base import FurtherFeature, Picks, with_node
from joincheck.generation.choices import NO_OR_YES
from joincheck_reference import Graph
from joincheck_reference.admission import shape

GRAPH_DAMAGE = (
    *(Damage("max_parallel", value) for value in (0, 1.5, "4", True)),
    Damage("join", "first_result"),
    Damage("side_effects", "enabled"),
    Damage("nodes", []),
    Damage("priority", 1),
)
NODE_DAMAGE = (
    *(Damage("timeout_ms", value) for value in (0, -1, 1500.5)),
    Damage("retries", 0.5),
    Damage("required", "yes"),
    Damage("on_failure", "retry_forever"),
    Damage("on_failure"),
    Damage("placement", "anywhere"),
    Damage("command", "run"),
)
DAMAGE = (None,) * 34 + GRAPH_DAMAGE + NODE_DAMAGE
EDGES = (None, None, "nodes", "depends_on", "reads", "timeout_ms", "max_parallel", "slots")


class Schema(FurtherFeature):
    """Puts a graph on a limit or just past it, or damages its shape."""

    name = "schema"
    per_graph = (EDGES, NO_OR_YES, NO_OR_YES, DAMAGE, range(32))

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        edge, is_past, opts_in, _, which = picks
        index = which % len(graph.nodes)
        graph = with_node(graph, index, placement="customer_server")
        sizes = {
            "nodes": len(graph.nodes),
            "depends_on": max(len(node.depends_on) for node in graph.nodes),
            "reads": max(len(node.reads or ()) for node in graph.nodes),
        }
        if edge in sizes:  # a limit as low as the graph is cheaper than a graph as large as 32
            return replace(graph, limits={edge: max(1, sizes[edge] - is_past)})
        if edge == "timeout_ms" and graph.nodes[index].timeout_ms:
            graph = with_node(graph, index, timeout_ms=shape.PREVIEW_LIMITS[edge] + is_past)
        if edge == "max_parallel" and graph.max_parallel:
            graph = replace(graph, max_parallel=shape.PREVIEW_LIMITS[edge] + is_past)
        graph = replace(graph, exclusive_slots=edge == "slots")
        return shape.with_room(graph) if opts_in else graph

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        damage, node = picks[3], case.graph.nodes[picks[4] % len(case.graph.nodes)]
        if damage is None:
            return case
        return replace(
            case, damage=(damage._replace(node=node.id) if damage in NODE_DAMAGE else damage,)
        )

    def scripted_in(self, case: Case) -> bool:
        return bool(case.damage)

    def objections(self, case: Case) -> Iterable[str]:
        if unknown := {each.node for each in case.damage} - {None, *case.steps}:
            yield f"damage: the graph has no node {unknown.pop()!r}"
        elif case.damage:
            document = case.document({self.name})
            if not (shape.schema_problems(document) or shape.missing_core_fields(document)):
                yield "damage: it leaves the graph well-shaped. Change the graph itself"

    def simplify(self, case: Case) -> Iterable[Case]:
        yield replace(case, damage=())
        yield from super().simplify(case)
