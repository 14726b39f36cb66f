"""Graphs and their nodes. `graph.schema.json` gives the same shape as JSON.

A field beyond the core is annotated with its feature. Only an executor that declares that
feature receives it.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, dataclass, field, fields
from enum import Enum, auto
from functools import cache, lru_cache
from operator import attrgetter
from typing import Annotated, NamedTuple, Self

from .values import Json

GRAPH_VERSION = 1
BLOCK, HOLD, CONTINUE = "block", "hold", "continue_without_result"
INPUT, OUTPUT, TRACE = "input", "output", "trace"
CHUNK, CHECK = "chunk", "check"

Index = tuple[int, ...]
"""Of an item, in each of the lists that hold it."""


class Origin(NamedTuple):
    """Where a node of an unfolded graph comes from."""

    step: str
    feeders: tuple[str, ...]
    lap: int = 1
    lap_before: tuple[str, ...] = ()
    lap_condition: Json = None


class Kind(Enum):
    ITEM = auto()
    COLLECTOR = auto()
    QUESTION = auto()
    RACER = auto()
    ARRIVAL = auto()
    """A racer that its any-join depends on."""


@dataclass(frozen=True, slots=True)
class Part:
    """What a node of an unfolded graph is to the map, pause or any-join that owns it."""

    kind: Kind
    owner: str
    index: Index = ()


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    depends_on: tuple[str, ...] = ()
    reads: tuple[str, ...] | None = None
    writes: tuple[str, ...] = ()
    required: bool = True
    on_failure: str = BLOCK
    wait: bool = True
    timeout_ms: int | None = None
    retries: int = 0
    placement: Annotated[str | None, "schema"] = None
    tool: Annotated[str | None, "registry"] = None
    destination: Annotated[str | None, "registry"] = None
    phase: Annotated[str, "phases"] = OUTPUT
    cost: Annotated[int, "budget"] = 1
    joins: Annotated[tuple[str, ...], "joins"] = ()
    deletes: Annotated[tuple[str, ...], "deletes"] = ()
    when: Annotated[Json, "conditions"] = None
    wired: Annotated[bool, "unwired"] = True
    map: Annotated[Json, "map"] = None
    any_join: Annotated[bool, "any_join"] = False
    handler: Annotated[bool, "handlers"] = False
    stream: Annotated[str | None, "streaming"] = None
    asks: Annotated[int, "pause"] = 0
    origin: Annotated[Origin | None, "unfolding"] = None
    part: Annotated[Part | None, "unfolding"] = None

    @property
    def kind(self) -> Kind | None:
        return self.part.kind if self.part else None

    @property
    def owner(self) -> str:
        """The declared node that it is, is a part of, or races for."""
        return self.part.owner if self.part else self.step

    @property
    def index(self) -> Index:
        return self.part.index if self.part else ()

    @property
    def changes(self) -> tuple[str, ...]:
        return self.writes + self.deletes

    @property
    def step(self) -> str:
        """The id that it is called by, which all laps of a loop share."""
        return self.origin.step if self.origin else self.id

    @property
    def lap(self) -> int:
        return self.origin.lap if self.origin else 1

    @property
    def feeders(self) -> tuple[str, ...]:
        """Its declared dependencies, without those that a phase or a lap implies."""
        return self.origin.feeders if self.origin else self.depends_on


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: tuple[Node, ...]
    id: str = "graph"
    max_parallel: int | None = None
    reducers: Mapping[str, str] = field(default_factory=dict)
    postconditions: tuple[Json, ...] = ()
    join: Annotated[str, "schema"] = "all_required_before_release"
    side_effects: Annotated[str, "schema"] = "disabled"
    limits: Annotated[Mapping[str, int], "schema"] = field(default_factory=dict)
    exclusive_slots: Annotated[bool, "schema"] = False
    registry: Annotated[Json, "registry"] = None
    hold: Annotated[Json, "hold"] = None
    deadline_ms: Annotated[int | None, "deadline"] = None
    budget: Annotated[int | None, "budget"] = None
    policy: Annotated[str | None, "authority"] = None
    durable: Annotated[bool, "restart"] = False
    revision: Annotated[str, "receipt"] = "1"
    reducer_schemas: Annotated[Mapping[str, Json], "declared_reducers"] = field(
        default_factory=dict
    )
    groups: Annotated[tuple[Json, ...], "groups"] = ()
    loops: Annotated[tuple[Json, ...], "loops"] = ()
    branches: Annotated[bool, "branches"] = False
    subgraphs: Annotated[tuple[Json, ...], "subgraphs"] = ()
    reload: Annotated[bool, "reload"] = False
    forms: Annotated[Mapping[str, str], "forms"] = field(default_factory=dict)

    @classmethod
    def from_json(cls, data: Json) -> Self:
        """Fill in what is left out. `shape.GRAPH_SCHEMA` checks untrusted data first."""
        nodes = [_whole_numbers(_with_defaults(node)) for node in data["nodes"]]
        return cls.from_complete_json(_whole_numbers(data) | {"nodes": nodes})

    @classmethod
    def from_complete_json(cls, data: Json) -> Self:
        """As an adapter receives it: with `on_failure`, and perhaps fields unknown here."""
        nodes = [Node(**_fields_from(node, Node)) for node in data["nodes"]]
        return cls(**_fields_from(data | {"nodes": nodes}, cls))

    def to_json(self, features: Collection[str] = ()) -> Json:
        """The core fields, those of these features, and any other that is set."""
        declared = frozenset(features)
        data = {"version": GRAPH_VERSION} | _fields_of(self, declared)
        del data["nodes"]  # so that the longest field comes last
        return data | {"nodes": [_fields_of(node, declared) for node in self.nodes]}


class Extension(NamedTuple):
    feature: str
    default: Json


@cache
def extensions(model: type) -> Mapping[str, Extension]:
    """The fields of `Node` or `Graph` that are beyond the core."""
    return {
        each.name: Extension(tags[0], {} if each.default is MISSING else each.default)
        for each in fields(model)
        if (tags := getattr(each.type, "__metadata__", None))
    }


@cache
def _unset(model: type) -> Callable[[object], bool]:
    """Tells at one go that a record has nothing beyond the core, as most have not."""
    values = attrgetter(*extensions(model))
    defaults = tuple(each.default for each in extensions(model).values())
    return lambda record: values(record) == defaults


def further_fields(record: Node | Graph) -> list[tuple[str, str]]:
    """The name and the feature of each that is set."""
    model: type = type(record)
    further = () if _unset(model)(record) else extensions(model).items()
    return [(name, e.feature) for name, e in further if getattr(record, name) != e.default]


@cache
def core_fields(model: type) -> tuple[str, ...]:
    return tuple(each.name for each in fields(model) if each.name not in extensions(model))


def _with_defaults(node: Json) -> Json:
    return {"on_failure": BLOCK if node.get("required", True) else CONTINUE} | node


def _whole_numbers(record: Json) -> Json:
    """JSON Schema counts 2.0 as an integer."""
    return {name: int(v) if isinstance(v, float) else v for name, v in record.items()}


def _fields_from(data: Json, model: type[Node | Graph]) -> dict[str, Json]:
    known = model.__dataclass_fields__
    return {k: tuple(v) if isinstance(v, list) else v for k, v in data.items() if k in known}


@lru_cache(maxsize=256)
def _field_names(model: type, features: frozenset[str], *also: tuple[str, str]) -> list[str]:
    further = extensions(model).items()
    wanted = (name for name, e in further if e.feature in features or (name, e.feature) in also)
    return [*core_fields(model), *wanted]


def _fields_of(record: Node | Graph, features: frozenset[str]) -> dict[str, Json]:
    model: type = type(record)
    return {
        name: list(value) if isinstance(value := getattr(record, name), tuple) else value
        for name in _field_names(model, features, *further_fields(record))
    }
