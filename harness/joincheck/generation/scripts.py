"""For a given graph: the request, and each step's values, delays and failures."""

from collections.abc import Mapping
from enum import Enum, auto
from itertools import cycle, islice
from math import ceil
from typing import NamedTuple

from joincheck.case import Act, Answer, Case
from joincheck.features.base import written_paths
from joincheck.generation.choices import NO_OR_YES, Choices, chance
from joincheck.generation.values import STYLES, Values
from joincheck_reference import Graph, Node
from joincheck_reference.paths import PathIndex, overlap, write
from joincheck_reference.reducers import REDUCERS
from joincheck_reference.values import State, clone

BACKGROUND = {"topic": "canary", "user": {"name": "canary", "roles": [{"grants": ["canary"]}]}}
"""Part of most requests. A step that declares its reads must not get the rest of it."""


class Fault(Enum):
    FAIL_AFTER_WRITING = auto()
    FAIL_HALFWAY = auto()
    FAIL_AT_ONCE = auto()
    ANSWER_LATE = auto()
    FAIL_LATE = auto()
    HANG = auto()


_WRITES_BEFORE_FAILING: dict[Fault | None, int] = {Fault.FAIL_AT_ONCE: 0, Fault.FAIL_HALFWAY: 1}


class StepChoices(NamedTuple):
    failures: int
    """How many attempts go wrong before one succeeds."""
    odd_fault: Fault
    even_fault: Fault
    pace: int
    ignores_cancel: bool
    mutates_inputs: bool
    style: int
    stride: int


class CaseChoices(NamedTuple):
    may_block: bool
    """Whether required nodes may fail for good. Most cases should get as far as release."""
    slow: bool
    tampering: bool
    background: bool
    preset: int
    """A bit for each written path that the request already holds."""
    unset: int
    """Which of the paths that are only read the request lacks, if there are that many."""
    style: int


_FAULTS = (*Fault, Fault.FAIL_AFTER_WRITING, Fault.ANSWER_LATE)

STEP_OPTIONS: Choices = (
    *((0, 0, 0, 0, 1, 1, 2, 1000), _FAULTS, _FAULTS, range(4)),
    *(chance(0.25), NO_OR_YES, range(STYLES), range(STYLES)),
)
CASE_OPTIONS: Choices = (
    *(chance(0.35), chance(0.4), chance(0.15), chance(0.7)),
    *((0,) * 128 + tuple(range(1, 256, 2)), range(8), range(STYLES)),
)


def plain_case(graph: Graph) -> Case:
    """Every step succeeds at once."""
    values = Values(graph)
    steps = {node.id: (Answer(values.writes(node, 1)),) for node in graph.nodes}
    request: State = {}
    for path in _lists(graph):
        write(request, path, values.value(path, "request", 2, 0))
    return Case(graph, request, steps)


def _lists(graph: Graph) -> list[str]:
    return [node.map["over"] for node in graph.nodes if node.map]


def build_case(graph: Graph, whole: CaseChoices, steps: Mapping[str, StepChoices]) -> Case:
    values = Values(graph)
    answers = {node.id: _answers(node, steps[node.id], whole, values) for node in graph.nodes}
    return Case(graph, _request(graph, whole, values), answers)


def _request(graph: Graph, whole: CaseChoices, values: Values) -> State:
    written = list(dict.fromkeys([*graph.reducers, *written_paths(graph)]))
    background = BACKGROUND if whole.background else {}
    request: State = {
        key: clone(value)
        for key, value in background.items()
        if not any(overlap(key, path) for path in written)
    }
    read = dict.fromkeys(path for node in graph.nodes for path in node.reads or ())
    given = PathIndex(enumerate([*written, *request]))
    only_read = [path for path in read if not given.overlapping(path)]
    present = [path for index, path in enumerate(sorted(only_read)) if index % 8 != whole.unset]
    present += [path for index, path in enumerate(written) if whole.preset >> index % 8 & 1]
    for index, path in enumerate([*present, *_lists(graph)]):
        value = values.value(path, "request", 2, whole.style + 5 * index)
        reducer = graph.reducers.get(path)
        write(request, path, REDUCERS[reducer].fold([value]) if reducer else value)
    return request


def _answers(
    node: Node, step: StepChoices, whole: CaseChoices, values: Values
) -> tuple[Answer, ...]:
    most = node.retries + (whole.may_block or not node.required)
    faults = islice(cycle((step.odd_fault, step.even_fault)), min(step.failures, most))
    # The success after the last allowed attempt is there for an executor that makes one too many.
    return tuple(
        _answer(node, fault, values.writes(node, number, step.style, step.stride), step, whole)
        for number, fault in enumerate([*faults, None], 1)
    )


def _answer(
    node: Node, fault: Fault | None, writes: State, step: StepChoices, whole: CaseChoices
) -> Answer:
    timeout, tampers = node.timeout_ms, whole.tampering and step.mutates_inputs
    if fault is Fault.HANG and (timeout or not node.wait):
        return Answer({}, Act.HANG, mutates_inputs=tampers)
    act = Act.SUCCEED if fault is None else Act.FAIL
    pace = step.pace if whole.slow else 0
    if fault in (Fault.ANSWER_LATE, Fault.FAIL_LATE) and timeout:
        act = Act.SUCCEED if fault is Fault.ANSWER_LATE else Act.FAIL
        delay = ceil(timeout * (2, 1.5, 1.5, 3)[step.pace])
    elif timeout:
        delay = int(timeout * (0, 0.1, 0.4, 0.7)[pace])
    else:
        delay = (0, 0, 200, 5000)[pace]
    kept = _WRITES_BEFORE_FAILING.get(fault)
    return Answer(dict(list(writes.items())[:kept]), act, delay, step.ignores_cancel, tampers)
