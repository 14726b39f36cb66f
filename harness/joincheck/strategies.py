"""Hypothesis strategies for graphs and cases, for use in your own tests too.

A case is decoded from a list of small records of equal width, one for each node. Any such list
gives a fair case, so Hypothesis shrinks by deleting records and never has to reject one.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

from hypothesis import strategies as st

from joincheck.case import Answer, Case
from joincheck.errors import InputError, suggestion
from joincheck.fairness import case_objections
from joincheck.features import DYNAMIC, FEATURES
from joincheck.features.base import Feature, Picks
from joincheck.features.dynamic import DynamicFeature
from joincheck.generation.choices import record
from joincheck.generation.graphs import (
    MAX_NODES,
    Conflicts,
    GraphChoices,
    NodeChoices,
    build_graph,
    feature_options,
    node_names,
    wanted,
)
from joincheck.generation.scripts import (
    CASE_OPTIONS,
    STEP_OPTIONS,
    CaseChoices,
    StepChoices,
    build_case,
    plain_case,
)
from joincheck.generation.values import STYLES, Values
from joincheck_reference import Graph, Profile
from joincheck_reference.admission import is_valid
from joincheck_reference.values import Json, State

__all__ = ["cases", "cases_for", "graphs", "requests", "steps", "values"]

# Small graphs find most faults, and cost grows with the square of the size.
_SIZES = [(1, 8)] * 59 + [(9, 16)] * 4 + [(17, MAX_NODES)]
_DYNAMIC_SIZES = [(1, 3), (3, 4), (3, 4), (3, 5), (4, 6)]
_NEVER_DYNAMIC = DynamicFeature.excludes | {"admission", "schema"}
_MOST_RECORDS = 61
"""Hypothesis limits the bytes of an example, so the nodes of a larger graph share records."""


def cases(
    features: Iterable[str] = (),
    *,
    profile: str = Profile.FAIL_CLOSED,
    conflicts: bool = True,
    min_nodes: int = 1,
    max_nodes: int = MAX_NODES,
) -> st.SearchStrategy[Case]:
    """Graphs that use only these features, each with a request, values, delays and failures."""
    chosen, checked_profile = _features(features), Profile(profile)
    if not 1 <= min_nodes <= max_nodes <= MAX_NODES:
        raise InputError(f"a generated graph has from 1 to {MAX_NODES} nodes")

    def within(sizes: list[tuple[int, int]]) -> list[tuple[int, int]]:
        bands = ((max(low, min_nodes), min(high, max_nodes)) for low, high in sizes)
        return [(low, high) for low, high in bands if low <= high]

    static = [each for each in chosen if each.name not in DYNAMIC]
    options = [_cases(static, checked_profile, conflicts, within(_SIZES))]
    if len(static) < len(chosen) and within(_DYNAMIC_SIZES):
        mixing = [each for each in chosen if each.name not in _NEVER_DYNAMIC]
        options += [_cases(mixing, checked_profile, conflicts, within(_DYNAMIC_SIZES))] * 2
    return st.sampled_from(options).flatmap(lambda each: each)


def _cases(
    chosen: list[Feature], profile: Profile, conflicts: bool, bands: list[tuple[int, int]]
) -> st.SearchStrategy[Case]:
    def decode(records: list[list[Picks]], picks: list[Picks]) -> Case:
        nodes, whole = [NodeChoices.of(each[1:]) for each in records], GraphChoices.of(picks[1:])
        whole = whole if conflicts else whole._replace(conflicts=Conflicts.NONE)
        graph = build_graph(chosen, profile, whole, nodes)
        if not is_valid(graph):  # no step should start, so there is nothing to script
            return plain_case(graph)
        names = node_names(nodes)
        steps = {name: StepChoices(*each[0]) for name, each in zip(names, records, strict=True)}
        case = build_case(graph, CaseChoices(*picks[0]), steps)
        node_picks = {name: each.features for name, each in zip(names, nodes, strict=True)}
        return _scripted(case, chosen, whole.features, node_picks)

    node = record(STEP_OPTIONS, *NodeChoices.options(chosen))
    lists = [st.lists(node, min_size=low, max_size=high) for low, high in bands]
    records = st.sampled_from(lists).flatmap(lambda each: each)
    return st.builds(decode, records, record(CASE_OPTIONS, *GraphChoices.options(chosen)))


def cases_for(graph: Graph, features: Iterable[str] = ()) -> st.SearchStrategy[Case]:
    """One valid graph, with varying requests, values, delays and failures.

    Those of `features` that need no field of the graph, such as `cancel`, are tried too.
    """
    features = {each.name for each in _features(features)}
    used = {name for name, feature in FEATURES.items() if feature.used_by(graph)}
    static, reusing = used | (features - DYNAMIC), used | (features & {"reuse", "overlap"})
    # Reuse goes with few other events, so it is kept to a third of the cases.
    options = [static, static, reusing] if "reuse" in reusing else [static]
    return st.sampled_from([_cases_for(graph, _features(e)) for e in options]).flatmap(lambda e: e)


def _cases_for(graph: Graph, chosen: list[Feature]) -> st.SearchStrategy[Case]:
    def decode(whole: list[Picks], *records: list[Picks]) -> Case:
        by_name = dict(zip((node.id for node in graph.nodes), cycle(records)))
        steps = {name: StepChoices(*each[0]) for name, each in by_name.items()}
        case = build_case(graph, CaseChoices(*whole[0]), steps)
        scripted = _scripted(case, chosen, whole[1:], {n: each[1:] for n, each in by_name.items()})
        # The graph stays whole, and its paths may mean what no generated graph's do.
        return case if scripted.damage or any(case_objections(scripted)) else scripted

    node = record(STEP_OPTIONS, *(each.per_node for each in chosen))
    whole = record(CASE_OPTIONS, *feature_options(chosen))
    return st.builds(decode, whole, *[node] * min(len(graph.nodes), _MOST_RECORDS))


def _features(names: Iterable[str]) -> list[Feature]:
    names = set(names)
    for name in sorted(names - FEATURES.keys()):
        raise InputError(f"unknown feature {name!r}.{suggestion(name, FEATURES)}")
    return [feature for name, feature in FEATURES.items() if name in names]


def _scripted(
    case: Case,
    features: Sequence[Feature],
    picks: Sequence[Picks],
    node_picks: Mapping[str, Sequence[Picks]],
) -> Case:
    used = [each for each in features if each.used_by(case.graph)]
    for index, feature in wanted(features, picks, used):
        own = {name: each[index] for name, each in node_picks.items()}
        case = feature.script(case, picks[index][1:], own)
    return case


def graphs(
    features: Iterable[str] = (),
    *,
    profile: str = Profile.FAIL_CLOSED,
    conflicts: bool = True,
    min_nodes: int = 1,
    max_nodes: int = MAX_NODES,
) -> st.SearchStrategy[Graph]:
    """Graphs that use only these features. All are valid, unless `admission` is among them."""
    whole = cases(
        features, profile=profile, conflicts=conflicts, min_nodes=min_nodes, max_nodes=max_nodes
    )
    return whole.map(lambda case: case.graph)


def requests(graph: Graph) -> st.SearchStrategy[State]:
    """Initial states that suit the graph's reads, writes and reducers."""
    return cases_for(graph).map(lambda case: case.request)


def steps(graph: Graph) -> st.SearchStrategy[dict[str, tuple[Answer, ...]]]:
    """Failure schedules: what each node writes, how long it takes and how it ends, by attempt."""
    return cases_for(graph).map(lambda case: dict(case.steps))


def values(graph: Graph, path: str) -> st.SearchStrategy[Json]:
    """What a step may write to this path, falsy values included."""
    pool = Values(graph)
    return st.integers(0, STYLES - 1).map(lambda style: pool.value(path, "value", 1, style))
