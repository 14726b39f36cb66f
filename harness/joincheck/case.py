"""A case is a graph, a request and what each step will do. A schedule is one way to run it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from joincheck_reference import Graph
from joincheck_reference.paths import ABSENT
from joincheck_reference.values import Json, State, Writes

# Scripted answers keep well clear of deadlines. Both are fractions of the timeout.
LATEST_IN_TIME = 0.75
EARLIEST_LATE = 1.25


class Act(StrEnum):
    SUCCEED = "succeed"
    FAIL = "fail"
    HANG = "hang"


@dataclass(frozen=True, slots=True)
class Answer:
    """What a step does on one attempt."""

    writes: Writes
    act: Act = Act.SUCCEED
    delay_ms: int = 0
    """The least virtual time that passes before it answers."""
    ignores_cancel: bool = False
    mutates_inputs: bool = False
    again: Writes | None = None
    """What a second completion carries, once the attempt has succeeded or timed out."""
    only: str | None = None
    """It is for one item of a map, such as `[1]`, or for `OTHER_RUN`."""


class Event(StrEnum):
    """Something that befalls a run from outside. The schedule says when."""

    CANCEL = "cancel"
    REVOKE = "revoke"
    REVOKE_FIRST = "revoke-before-dispatch"
    REPUBLISH = "republish"
    RESOLVE = "resolve"
    RESOLVE_LATE = "resolve-after-expiry"
    AFTER_ANOTHER_RUN = "after-another-run"
    BESIDE_ANOTHER_RUN = "beside-another-run"


RESOLUTIONS = (Event.RESOLVE, Event.RESOLVE_LATE)
REUSES = frozenset({Event.AFTER_ANOTHER_RUN, Event.BESIDE_ANOTHER_RUN})
OTHER_RUN = "other"


class Damage(NamedTuple):
    """A change to the graph as the executor receives it, which leaves it ill-shaped."""

    field: str
    value: Json = ABSENT
    node: str | None = None


@dataclass(frozen=True, slots=True)
class Case:
    graph: Graph
    request: State
    steps: Mapping[str, tuple[Answer, ...]]
    """Each node's answers, by attempt. The last one repeats."""
    events: tuple[Event, ...] = ()
    damage: tuple[Damage, ...] = ()

    def state_keys(self) -> list[str]:
        return sorted({*self.request, *(p.partition(".")[0] for p in named_paths(self.graph))})

    def document(self, features: Collection[str]) -> Json:
        """The graph as an executor with these features receives it."""
        graph = self.graph.to_json(features) | {"state_keys": self.state_keys()}
        nodes = {node["id"]: node for node in graph["nodes"]}
        for field, value, node in self.damage:
            record = graph if node is None else nodes[node]
            record[field] = value
            if value is ABSENT:
                del record[field]
        return graph


def control_paths(graph: Graph) -> list[str]:
    """Those whose values decide which steps run."""
    return [
        *(loop["while"]["path"] for loop in graph.loops),
        *(node.when["path"] for node in graph.nodes if node.when),
        *(node.map["over"] for node in graph.nodes if node.map),
    ]


def named_paths(graph: Graph) -> list[str]:
    paths = [*graph.reducers, *control_paths(graph)]
    for node in graph.nodes:
        paths += [*node.changes, *(node.reads or ())]
    return paths


Gate = tuple[str, int]
"""A node's id and the number of its call, from 1.

The gate of an event is its name and 0. That of a redelivery has the call's number negated.
"""

Move = tuple[Gate, ...]
"""The gates to open in one instant, in order. With none, the move is to let time pass."""


class Schedule(NamedTuple):
    moves: tuple[Move, ...]
    max_parallel: int | None
    """The worker count of this run, which may differ from the graph's."""
    salt: int = 0
    """Decides the order in which a set of tasks iterates."""
    crashes: tuple[int, ...] = ()
    """The executor dies just before each of these moments, and is started again."""
