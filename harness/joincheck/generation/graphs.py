"""Graphs: a plain DAG first, then each chosen feature grown into it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum, auto
from string import ascii_lowercase
from typing import NamedTuple

from joincheck.fairness import unsettled_overlaps
from joincheck.features.base import Feature, FurtherFeature, Picks, with_node
from joincheck.features.dynamic import DynamicFeature
from joincheck.generation.choices import Choices, chance
from joincheck_reference import Graph, Node, Plan, Profile
from joincheck_reference.admission import is_valid
from joincheck_reference.overlaps import Overlap

MAX_NODES = 32
NAMES = [*ascii_lowercase, *(f"a{letter}" for letter in ascii_lowercase)]
OWN = "own"
WRITES = ((OWN,), (OWN,), ("x",), (OWN, "x"), ("xy",), ("x", "xy"), ("x", OWN), ())
RANKS = range(8)
FURTHER_PER_CASE, MOST_BOOST = 2.1, 1.5
DYNAMIC_PER_CASE, MOST_DYNAMIC_SHARE = 2.7, 0.75


class Conflicts(Enum):
    NONE = auto()
    ONE = auto()
    """Among several, one that an executor overlooks would be hidden by one that it refuses."""
    ALL = auto()


_CONFLICTS = (Conflicts.NONE,) * 6 + (Conflicts.ONE,) * 3 + (Conflicts.ALL,)


class NodeChoices(NamedTuple):
    dependencies: Picks
    """How many, then how far back each is."""
    writes: tuple[str, ...]
    # Names and places in `nodes` vary independently of the edges, and of each other.
    name_rank: int
    place_rank: int
    features: list[Picks]

    @staticmethod
    def options(features: Sequence[Feature]) -> list[Choices]:
        dependencies = (0, 1, 1, 2, 2, 3), *[range(MAX_NODES)] * 3
        return [dependencies, (WRITES, RANKS, RANKS), *(each.per_node for each in features)]

    @classmethod
    def of(cls, picks: list[Picks]) -> "NodeChoices":
        return cls._make((picks[0], *picks[1], picks[2:]))


def feature_options(features: Sequence[Feature]) -> list[Choices]:
    """The fewer further features there are, the more often each is tried, so that they meet."""
    further = [each for each in features if isinstance(each, FurtherFeature) and each.share]
    boost = (
        min(MOST_BOOST, FURTHER_PER_CASE / sum(each.share for each in further)) if further else 1
    )
    leading = [each for each in features if isinstance(each, DynamicFeature) and not each.requires]

    def share(feature: Feature) -> float:
        if feature in leading:
            return min(MOST_DYNAMIC_SHARE, DYNAMIC_PER_CASE / len(leading))
        return feature.share * (boost if feature in further else 1)

    return [(chance(share(each)), *each.per_graph) for each in features]


class GraphChoices(NamedTuple):
    fan_in: int
    conflicts: Conflicts
    which_conflict: int
    funnel: bool
    """The last node joins all that nothing else needs."""
    features: list[Picks]
    """For each: whether it is used, then its own picks."""

    @staticmethod
    def options(features: Sequence[Feature]) -> list[Choices]:
        is_dynamic = any(isinstance(each, DynamicFeature) for each in features)
        own = (3, 3, 3, 1, 1, 0), _CONFLICTS, range(64), chance(0.5 if is_dynamic else 0.1)
        return [own, *feature_options(features)]

    @classmethod
    def of(cls, picks: list[Picks]) -> "GraphChoices":
        return cls._make((*picks[0], picks[1:]))


def node_names(nodes: Sequence[NodeChoices]) -> list[str]:
    by_name = sorted(range(len(nodes)), key=lambda index: nodes[index].name_rank)
    return [NAMES[by_name.index(index)] for index in range(len(nodes))]


def wanted(
    features: Sequence[Feature], picks: Sequence[Picks], used: Collection[Feature] = ()
) -> list[tuple[int, Feature]]:
    """Those in use, and those picked that go with all before them. Each has its index."""
    chosen = list(used)
    for feature, (is_picked, *_) in zip(features, picks, strict=True):
        if is_picked and not any(
            feature.name in each.excludes or each.name in feature.excludes for each in chosen
        ):
            chosen.append(feature)
    return [(index, each) for index, each in enumerate(features) if each in chosen]


def build_graph(
    features: Sequence[Feature], profile: Profile, whole: GraphChoices, nodes: Sequence[NodeChoices]
) -> Graph:
    names = node_names(nodes)
    graph = Graph(tuple(_node(names, i, each, whole.fan_in) for i, each in enumerate(nodes)))
    graph = _funnelled(graph) if whole.funnel else graph
    for index, feature in wanted(features, whole.features):
        picks = whole.features[index][1:]
        graph = feature.grow(graph, picks, [each.features[index] for each in nodes])
    if is_valid(graph):
        graph = _thinned(graph, profile, whole)
    place = {name: each.place_rank for name, each in zip(names, nodes, strict=True)}
    return replace(graph, nodes=tuple(sorted(graph.nodes, key=lambda node: place[node.id])))


def _node(names: list[str], index: int, choices: NodeChoices, fan_in: int) -> Node:
    count, *distances = choices.dependencies
    chosen = distances[: min(count, fan_in, index)]
    depends_on = dict.fromkeys(names[index - 1 - distance % index] for distance in chosen)
    writes = (f"out{index + 1}" if key == OWN else key for key in choices.writes)
    return Node(names[index], tuple(depends_on), writes=tuple(writes))


def _funnelled(graph: Graph) -> Graph:
    others = graph.nodes[:-1]
    needed = {name for node in others for name in node.depends_on}
    return with_node(graph, -1, depends_on=tuple(n.id for n in others if n.id not in needed))


def _writes(pair: Overlap) -> list[tuple[str, str]]:
    return [(pair.outer.step, pair.outer_path), (pair.inner.step, pair.inner_path)]


def _thinned(graph: Graph, profile: Profile, whole: GraphChoices) -> Graph:
    """Drop one write of each unwanted overlap."""
    plan = Plan(graph)
    unwanted = list(unsettled_overlaps(plan, profile))
    unfair = {frozenset(_writes(pair)) for pair in unwanted}  # in any lap
    fair = [pair for pair in plan.conflicts if frozenset(_writes(pair)) not in unfair]
    kept: set[tuple[str, str]] = set()
    if whole.conflicts is Conflicts.ONE and fair:
        nested = [pair for pair in fair if pair.outer_path != pair.inner_path]
        options = nested if nested and whole.which_conflict % 4 else fair
        kept = set(_writes(options[whole.which_conflict // 4 % len(options)]))
    dropped: set[tuple[str, str]] = set()
    for pair in unwanted + ([] if whole.conflicts is Conflicts.ALL else fair):
        if dropped.isdisjoint(_writes(pair)):
            dropped.update([each for each in _writes(pair) if each not in kept][-1:])

    def kept_of(node: Node, paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(path for path in paths if (node.id, path) not in dropped)

    nodes = (
        replace(node, writes=kept_of(node, node.writes), deletes=kept_of(node, node.deletes))
        for node in graph.nodes
    )
    return replace(graph, nodes=tuple(nodes))
