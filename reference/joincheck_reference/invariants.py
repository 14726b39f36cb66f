"""The schemas that data must meet: those of the whole state, of groups and of reducers."""

from collections.abc import Iterable

from .model import Graph, Node
from .paths import read
from .plan import Plan
from .schemas import validator_of
from .states import Endings, state_after
from .values import Json, State


def meets(schemas: Iterable[Json], value: Json) -> bool:
    return all(validator_of(schema).is_valid(value) for schema in schemas)


def meets_postconditions(graph: Graph, state: State) -> bool:
    return meets(graph.postconditions, state)


def group_state(plan: Plan, endings: Endings, group: Json) -> State:
    """The members' own writes, composed."""
    return state_after(plan, {}, endings, (n for n in plan.order if n.id in group["nodes"]))


def broken_groups(plan: Plan, endings: Endings) -> list[Json]:
    return [
        group
        for group in plan.graph.groups
        if all(map(endings.has_settled, group["nodes"]))
        and not meets(group["postconditions"], group_state(plan, endings, group))
    ]


def follows_group(plan: Plan, node: Node, group: Json) -> bool:
    return {each.id for each in plan.ancestors(node)}.issuperset(group["nodes"])


def _operands(plan: Plan, endings: Endings) -> list[tuple[Node, str]]:
    """The writes that reducers with schemas have to fold."""
    return [
        (node, path)
        for path in plan.graph.reducer_schemas
        for node in plan.order
        if node.wait and path in endings.succeeded.get(node.id, ())
    ]


def bad_operands(plan: Plan, endings: Endings) -> list[tuple[Node, str]]:
    return [
        (node, path)
        for node, path in _operands(plan, endings)
        if not meets([plan.graph.reducer_schemas[path]["input"]], endings.succeeded[node.id][path])
    ]


def bad_folds(plan: Plan, endings: Endings, state: State) -> list[str]:
    written = dict.fromkeys(path for _, path in _operands(plan, endings))
    schemas = plan.graph.reducer_schemas
    return [path for path in written if not meets([schemas[path]["output"]], read(state, path))]
