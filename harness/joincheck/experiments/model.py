"""What an experiment file describes."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from joincheck.case import Answer, Case
from joincheck.experiments.expressions import Claim, filled_in
from joincheck_reference import Graph, paths
from joincheck_reference.invariants import meets
from joincheck_reference.reducers import REDUCERS
from joincheck_reference.values import Json, State, Writes


class Kind(StrEnum):
    CONSTRUCTED = "constructed"
    FIELD = "field"

    @property
    def caveat(self) -> str:
        """Every output carries it."""
        if self is Kind.CONSTRUCTED:
            return "Constructed corpus: its rates describe these workflows, and are not prevalence."
        return "Field corpus: its rates are estimates only for the population that it samples."


@dataclass(frozen=True)
class Step:
    writes: Mapping[str, Json]
    """By path. A value may hold an `Expression` at any depth."""
    requires: Claim | None
    latency_ms: int
    slot: str | None = None
    """If another step merges this one: the key that takes all its writes, as one object."""

    def output(self, inputs: State) -> Writes:
        writes: Writes = filled_in(self.writes, inputs)
        return writes if self.slot is None else {self.slot: nested(writes)}


@dataclass(frozen=True)
class Design:
    """A workflow as one condition leaves it."""

    graph: Graph
    request: State
    steps: Mapping[str, Step]

    @property
    def case(self) -> Case:
        """Its answers are blank: they are computed during the run."""
        return Case(self.graph, self.request, dict.fromkeys(self.steps, (Answer({}),)))


@dataclass(frozen=True)
class Workflow:
    name: str
    origin: str
    about: str
    interference: str | None
    is_control: bool
    plain: Design
    changed: Mapping[str, Design]
    """By condition."""
    checks: Mapping[str, tuple[str, Claim]]
    """By step: where its check is written, and the check."""
    oracle: tuple[Claim, ...]

    def under(self, condition: str) -> Design:
        return self.changed.get(condition, self.plain)

    def objection(self, state: State) -> str | None:
        """The first claim of the oracle that this state breaks."""
        return next(filter(None, (claim.objection(state) for claim in self.oracle)), None)


@dataclass(frozen=True)
class Corpus:
    name: str
    kind: Kind
    about: str
    files: tuple[Path, ...]
    executors: tuple[str, ...]
    trials: int
    fault_trials: int
    conditions: Mapping[str, str]
    """Their descriptions, by name. The first is the baseline."""
    workflows: tuple[Workflow, ...]

    @property
    def runs(self) -> int:
        """For each executor."""
        return len(self.workflows) * len(self.conditions) * (self.trials + self.fault_trials)


def unfoldable(graph: Graph, state: State) -> Iterator[str]:
    """No executor is given a value that its reducer does not take, and then blamed for it."""
    for path, name in graph.reducers.items():
        value = paths.read(state, path)
        if value is not paths.ABSENT and not meets([REDUCERS[name].operand], value):
            yield f"{name} cannot fold {json.dumps(value):.60}, at {path!r}"


def nested(by_path: Writes) -> State:
    """`{"a.b": 1}` gives `{"a": {"b": 1}}`."""
    state: State = {}
    for path, value in by_path.items():
        paths.write(state, path, value)
    return state
