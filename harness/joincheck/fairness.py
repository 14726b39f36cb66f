"""Cases on which correct executors may differ. They are never generated, and never accepted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from joincheck.case import EARLIEST_LATE, LATEST_IN_TIME, OTHER_RUN, Act, Answer, Case
from joincheck.features import FEATURES, features_used
from joincheck_reference import Graph, Node, Plan, Profile
from joincheck_reference.bitsets import BitSet, below, members
from joincheck_reference.overlaps import Overlaps
from joincheck_reference.paths import ABSENT, PathIndex, read
from joincheck_reference.reducers import REDUCERS
from joincheck_reference.schemas import Schema
from joincheck_reference.values import Json

_OPERANDS = {name: Schema(reducer.operand) for name, reducer in REDUCERS.items()}


def graph_objections(graph: Graph) -> Iterator[str]:
    reducers = list(graph.reducers)
    for left, right in _overlapping_pairs(reducers):
        yield f"the reducer paths {left!r} and {right!r} overlap"
    index = PathIndex(enumerate(reducers))
    for node in graph.nodes:
        for left, right in _overlapping_pairs(node.changes):
            yield f"node {node.id!r} writes both {left!r} and {right!r}, which overlap"
        for path in node.changes:
            for reduced in (reducers[each] for each in members(index.overlapping(path))):
                if path != reduced or path in node.deletes + node.joins:
                    yield f"node {node.id!r} changes {path!r} in a way that bypasses {reduced!r}"


def _overlapping_pairs(paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    index = PathIndex(enumerate(paths))
    for number, path in enumerate(paths):
        for later in members(index.overlapping(path) & ~below(number + 1)):
            yield path, paths[later]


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
    declared = set(node.writes)
    for path, value in (*answer.writes.items(), *(answer.again or {}).items()):
        if path not in declared:
            yield f"writes {path!r}, which the node does not declare"
        elif path in graph.reducers and not _folds(graph.reducers[path], value):
            yield f"writes to {path!r} something that {graph.reducers[path]} cannot fold"
    if answer.act is Act.SUCCEED and not declared.issubset(answer.writes):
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


def _family(node: Node) -> frozenset[str]:
    return frozenset(node.depends_on)


def are_siblings(left: Node, right: Node) -> bool:
    return _family(left) == _family(right)


def unsettled_overlaps(plan: Plan, profile: Profile) -> Overlaps:
    """Where merging whole branches in declaration order could differ from canonical order."""
    if profile is not Profile.DECLARATION_ORDER or plan.graph.branches:
        return Overlaps(plan.order, ())
    families = [_family(node) for node in plan.order]
    siblings: defaultdict[frozenset[str], BitSet] = defaultdict(int)
    for position, family in enumerate(families):
        siblings[family] |= 1 << position
    ordered = plan.overlaps().at(
        lambda _, path: plan.graph.reducers.get(path, "append") == "append"
    )
    return Overlaps(plan.order, (e.without(siblings[families[e.inner]]) for e in ordered.clashes))
