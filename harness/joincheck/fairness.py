"""Cases on which correct executors may differ. They are never generated, and never accepted."""

from collections.abc import Iterator
from itertools import combinations, product

from joincheck.case import EARLIEST_LATE, LATEST_IN_TIME, OTHER_RUN, Act, Answer, Case
from joincheck.features import FEATURES, features_used
from joincheck_reference import Graph, Node, Plan, Profile
from joincheck_reference.paths import ABSENT, overlap, read
from joincheck_reference.plan import Overlap
from joincheck_reference.reducers import REDUCERS
from joincheck_reference.schemas import Schema
from joincheck_reference.values import Json

_OPERANDS = {name: Schema(reducer.operand) for name, reducer in REDUCERS.items()}


def graph_objections(graph: Graph) -> Iterator[str]:
    for left, right in combinations(graph.reducers, 2):
        if overlap(left, right):
            yield f"the reducer paths {left!r} and {right!r} overlap"
    for node in graph.nodes:
        for left, right in combinations(node.changes, 2):
            if overlap(left, right):
                yield f"node {node.id!r} writes both {left!r} and {right!r}, which overlap"
        for path, reduced in product(node.changes, graph.reducers):
            if overlap(path, reduced) and (path != reduced or path in node.deletes + node.joins):
                yield f"node {node.id!r} changes {path!r} in a way that bypasses {reduced!r}"


def case_objections(case: Case) -> Iterator[str]:
    yield from graph_objections(case.graph)
    used = features_used(case)
    for feature in (each for name, each in FEATURES.items() if name in used):
        yield from feature.objections(case)
        for other in sorted(feature.excludes & used):
            yield f"{feature.name} is not judged together with {other}"
    for path, name in case.graph.reducers.items():
        value = read(case.request, path)
        if value is not ABSENT and not (_folds(name, value) and _is_folded(name, value)):
            yield f"request: {path!r} holds something that {name} cannot give"
    for node in case.graph.nodes:
        if all(answer.only == OTHER_RUN for answer in case.steps[node.id]):
            yield f"steps.{node.id}: every answer is for the other run"
        for index, answer in enumerate(case.steps[node.id]):
            if answer.only and not ("reuse" in used if answer.only == OTHER_RUN else node.map):
                yield f"steps.{node.id}[{index}]: is only for {answer.only}, which the case lacks"
            for objection in _answer_objections(case.graph, node, answer):
                yield f"steps.{node.id}[{index}]: {objection}"


def _answer_objections(graph: Graph, node: Node, answer: Answer) -> Iterator[str]:
    for path, value in (*answer.writes.items(), *(answer.again or {}).items()):
        if path not in node.writes:
            yield f"writes {path!r}, which the node does not declare"
        elif path in graph.reducers and not _folds(graph.reducers[path], value):
            yield f"writes to {path!r} something that {graph.reducers[path]} cannot fold"
    if answer.act is Act.SUCCEED and not set(node.writes).issubset(answer.writes):
        yield "succeeds without writing every declared path"
    if answer.act is Act.HANG and node.wait and node.timeout_ms is None:
        yield "hangs, but the node is not detached and has no timeout"
    if answer.act is Act.HANG and answer.ignores_cancel:
        yield "both hangs and ignores cancellation"
    if node.timeout_ms and LATEST_IN_TIME < answer.delay_ms / node.timeout_ms < EARLIEST_LATE:
        yield "answers too close to its deadline"


def _folds(reducer: str, value: Json) -> bool:
    return _OPERANDS[reducer].accepts(value)


def _is_folded(reducer: str, value: Json) -> bool:
    return bool(REDUCERS[reducer].fold([value]) == value)


def are_siblings(left: Node, right: Node) -> bool:
    return set(left.depends_on) == set(right.depends_on)


def unsettled_overlaps(plan: Plan, profile: Profile) -> list[Overlap]:
    """Where merging whole branches in declaration order could differ from canonical order."""
    if profile is not Profile.DECLARATION_ORDER or plan.graph.branches:
        return []
    return [
        pair
        for pair in plan.overlaps()
        if plan.graph.reducers.get(pair.inner_path, "append") == "append"
        and not are_siblings(pair.outer, pair.inner)
    ]
