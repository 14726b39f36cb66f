"""Graphs and cases as versioned files."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path

from joincheck.case import Act, Answer, Case, Damage, Event, Schedule
from joincheck.documents import read_document
from joincheck.documents.shape import check_shape, refuse
from joincheck.errors import InputError
from joincheck.fairness import case_objections, graph_objections
from joincheck.files import schema_document, write_json
from joincheck.generation.values import Values
from joincheck_reference import Graph, Node, problems
from joincheck_reference.model import GRAPH_VERSION
from joincheck_reference.paths import ABSENT
from joincheck_reference.schemas import GRAPH_SCHEMA, Schema, embedded_schema_errors
from joincheck_reference.values import Json, freeze

CASE_VERSION = 1
CASE_SCHEMA = Schema(schema_document("case"))


@dataclass(frozen=True)
class CaseFile:
    case: Case
    schedules: tuple[Schedule, ...] = ()
    property: str | None = None
    about: str | None = None
    expect: Json = None
    """What the reference does with it, written out. `expecting` holds the two together."""

    def to_json(self) -> Json:
        case = self.case
        return {
            "version": CASE_VERSION,
            **_if_set(property=self.property, about=self.about),
            "graph": case.graph.to_json(),
            "request": case.request,
            "steps": {name: list(map(_answer_json, each)) for name, each in case.steps.items()},
            **_if_set(events=list(case.events), damage=list(map(_damage_json, case.damage))),
            "schedules": list(map(_schedule_json, self.schedules)),
            **_if_set(expect=self.expect),
        }

    def save(self, folder: Path) -> Path:
        """The name comes from the content, so that no other case is overwritten."""
        data = self.to_json()
        digest = hashlib.sha256(freeze(data)).hexdigest()[:8]
        path = folder / f"{self.property or 'case'}-{digest}.json"
        write_json(path, data)
        return path


def _if_set(**fields: Json) -> dict[str, Json]:
    return {name: value for name, value in fields.items() if value}


def _answer_json(answer: Answer) -> Json:
    return {name: value for name, value in asdict(answer).items() if value is not None}


def _damage_json(damage: Damage) -> Json:
    value = {} if damage.value is ABSENT else {"value": damage.value}
    return _if_set(node=damage.node) | {"field": damage.field} | value


def _schedule_json(schedule: Schedule) -> Json:
    moves, workers, salt, crashes = schedule
    usual = {"moves": [list(map(list, move)) for move in moves], "max_parallel": workers}
    return usual | {"salt": salt} | _if_set(crashes=list(crashes))


def load_graph(path: Path) -> Graph:
    return parse_graph(read_document(path).data, str(path))


def parse_graph(data: Json, source: str) -> Graph:
    """A valid graph that cases can be generated for."""
    if isinstance(data, dict) and "graph" in data and "nodes" not in data:
        raise InputError(f"{source}: this is a case, not a graph. `joincheck replay` runs it.")
    graph = _well_shaped_graph(data, source)
    refuse(source, (problem.message for problem in problems(graph)))
    refuse(source, graph_objections(graph))
    return graph


def load_case(path: Path) -> CaseFile:
    return parse_case(read_document(path).data, str(path))


def parse_case(data: Json, source: str) -> CaseFile:
    if isinstance(data, dict) and "nodes" in data:
        raise InputError(f"{source}: this is a graph, not a case. `joincheck run --graph` runs it.")
    if isinstance(data, dict) and "properties" in data and "graph" not in data:
        raise InputError(f"{source}: this is a report. Each counterexample names its case file.")
    check_shape(data, CASE_SCHEMA, CASE_VERSION, source)
    graph = _well_shaped_graph(data["graph"], f"{source}: graph")
    given = data.get("steps", {})
    unknown = given.keys() - {node.id for node in graph.nodes}
    refuse(source, (f"steps: the graph has no node {name!r}" for name in sorted(unknown)))
    values = Values(graph)
    steps = {node.id: _answers(node, given.get(node.id, [{}]), values) for node in graph.nodes}
    events = tuple(map(Event, data.get("events", ())))
    damage = tuple(Damage(**each) for each in data.get("damage", ()))
    case = Case(graph, data.get("request", {}), steps, events, damage)
    refuse(source, case_objections(case))
    schedules = tuple(_schedule(each, graph) for each in data.get("schedules", ()))
    return CaseFile(case, schedules, data.get("property"), data.get("about"), data.get("expect"))


def _answers(node: Node, given: list[Json], values: Values) -> tuple[Answer, ...]:
    return tuple(
        Answer(
            **{"writes": values.writes(node, n)} | each | {"act": Act(each.get("act", "succeed"))}
        )
        for n, each in enumerate(given, 1)
    )


def _schedule(data: Json, graph: Graph) -> Schedule:
    moves = tuple(tuple((node, call) for node, call in move) for move in data["moves"])
    workers, crashes = data.get("max_parallel", graph.max_parallel), data.get("crashes", ())
    return Schedule(moves, workers, data.get("salt", 0), tuple(sorted(map(int, crashes))))


def _well_shaped_graph(data: Json, source: str) -> Graph:
    check_shape(data, GRAPH_SCHEMA, GRAPH_VERSION, source)
    refuse(source, embedded_schema_errors(data))
    return Graph.from_json(data)
