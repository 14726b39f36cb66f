"""The generator stays within the declared features, reaches the edges, and shrinks."""

from functools import cache
from random import Random

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from helpers import ROOT, sample
from joincheck import planning, strategies, verdicts
from joincheck.campaign import Campaign
from joincheck.candidate import with_candidate
from joincheck.case import Act
from joincheck.casefile import CaseFile, load_graph, parse_case
from joincheck.counterexamples import shrunk
from joincheck.fairness import case_objections
from joincheck.features import FEATURES
from joincheck.scheduling.explore import Reach
from joincheck.setting import Promises, Setting
from joincheck_mutants.named import NAMED
from joincheck_reference import Graph, Node, Plan, Profile, problems
from joincheck_reference.admission import registry
from joincheck_reference.executor.core import CoreExecutor

CORE = CoreExecutor.features


@cache
def generated():
    return list(sample(strategies.cases(CORE), 0, range(1200)))


def valid(cases):
    return [(each, Plan(each.graph)) for each in cases if not any(problems(each.graph))]


def answers(case):
    return [(node, each) for node in case.graph.nodes for each in case.steps[node.id]]


def nestings(plan):
    nested = (each for each in plan.conflicts if each.outer_path != each.inner_path)
    return {plan.position[each.outer.id] < plan.position[each.inner.id] for each in nested}


def values(case):
    return [value for _, each in answers(case) for value in each.writes.values()]


@given(
    st.frozensets(st.sampled_from(list(FEATURES))),
    st.sampled_from(Profile),
    st.booleans(),
    st.data(),
)
def test_cases_are_fair_and_use_only_what_is_declared(features, profile, conflicts, data):
    case = data.draw(strategies.cases(features, profile=profile, conflicts=conflicts))
    assert list(case_objections(case)) == []
    assert Setting(case, Promises(features, profile, conflicts)).misfit() is None


def test_every_case_survives_being_saved():
    for case in sample(strategies.cases(FEATURES), 0, range(200)):
        assert parse_case(CaseFile(case).to_json(), "test").case == case


SITUATIONS = {
    "one node": lambda case, plan: len(plan.order) == 1,
    "32 nodes": lambda case, plan: len(plan.order) == 32,
    "a dependency declared later": lambda case, plan: bool(case.graph.nodes[0].depends_on),
    "names against declaration": lambda case, plan: list(case.steps) != sorted(case.steps),
    "a conflict at unequal depths": lambda case, plan: any(
        plan.depth[c.outer.id] != plan.depth[c.inner.id] for c in plan.conflicts
    ),
    "a conflict of non-adjacent siblings": lambda case, plan: any(
        plan.depth[c.outer.id] == plan.depth[c.inner.id]
        and abs(plan.position[c.outer.id] - plan.position[c.inner.id]) > 1
        for c in plan.conflicts
    ),
    "nesting, outer path first": lambda case, plan: True in nestings(plan),
    "nesting, outer path last": lambda case, plan: False in nestings(plan),
    "a conflict of equal values": lambda case, plan: any(
        case.steps[c.outer.id][-1].writes[c.outer_path]
        == case.steps[c.inner.id][-1].writes[c.inner_path]
        for c in plan.conflicts
    ),
    "x beside xy": lambda case, plan: any(
        "x" in a.writes and "xy" in b.writes and plan.unordered(a, b)
        for a in plan.order
        for b in plan.order
    ),
    **{
        f"the value {edge!r}": lambda case, plan, edge=edge: repr(edge) in map(repr, values(case))
        for edge in (0, "", False, None, [], {})
    },
    "several postconditions": lambda case, plan: len(case.graph.postconditions) > 1,
    "a step that writes and then fails": lambda case, plan: any(
        each.act is Act.FAIL and each.writes for _, each in answers(case)
    ),
    "a late answer that ignores cancellation": lambda case, plan: any(
        node.timeout_ms and each.delay_ms > node.timeout_ms and each.ignores_cancel
        for node, each in answers(case)
    ),
    "a detached step that hangs": lambda case, plan: any(
        each.act is Act.HANG and not node.wait for node, each in answers(case)
    ),
}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_generation_reaches(situation):
    assert any(SITUATIONS[situation](case, plan) for case, plan in valid(generated()))


@pytest.mark.parametrize(
    ("features", "codes"),
    [
        ("admission", "duplicate-id missing-dependency cycle"),
        ("admission optional", "required-continues optional-stops"),
        ("admission detached", "required-detached detached-dependency"),
        ("admission projection", "stale-read"),
        ("admission phases", "phase-inversion trace-with-content"),
        ("admission hold", "hold-without-owner"),
        ("admission joins", "unsound-join"),
        ("admission loops", "bad-loop-member leaky-loop"),
        ("admission groups", "bad-group-member"),
        ("admission branches", "crossed-branches"),
        ("schema", "shared-slot"),
        ("schema registry", " ".join(rule.code for rule in registry.RULES)),
    ],
)
def test_generation_reaches_each_kind_of_invalid_graph(features, codes, monkeypatch):
    for name in features.split():
        monkeypatch.setattr(FEATURES[name], "share", 1)
    wanted = set(codes.split())
    for graph in sample(strategies.graphs(features.split(), max_nodes=5), 0, range(500)):
        if not (wanted := wanted - {each.code for each in problems(graph)}):
            break
    assert wanted == set()


@pytest.mark.parametrize("target", ["reference", "reference-ordered"])
def test_generated_cases_alone_exercise_every_property(target):
    def job(candidate):
        campaign = Campaign(candidate, 0, Reach(orders=6))
        wanted = verdicts.subjects(candidate.promises.profile)
        for planned in map(planning.generator(candidate, 0), range(2000)):
            campaign.judge(*planned)
            report = verdicts.report(candidate.identity, 0, campaign.tally, wanted, {})
            if not report.with_verdict("inconclusive"):
                break
        return report

    report = with_candidate(target, job)
    assert ({each.verdict for each in report.properties.values()}, report.other_failures) == (
        {"pass"},
        (),
    )


def test_an_example_depends_only_on_the_seed_and_its_number():
    strategy = strategies.cases(CORE)
    assert list(sample(strategy, 0, [17, 3])) == [generated()[17], generated()[3]]
    assert list(sample(strategy, 1, range(5))) != generated()[:5]


@given(st.data())
def test_a_fixed_graph_gets_fair_scripts(data):
    fixed = load_graph(ROOT / "docs/examples/reply.json")
    case = data.draw(strategies.cases_for(fixed))
    assert (case.graph, list(case_objections(case))) == (fixed, [])
    assert data.draw(strategies.steps(fixed)).keys() == {"risk", "context", "answer"}
    assert isinstance(data.draw(strategies.requests(fixed)).get("notes", []), list)
    assert isinstance(data.draw(strategies.values(fixed, "notes")), list)


def test_the_largest_graph_can_be_scripted_with_every_feature():
    largest = Graph(tuple(Node(f"n{i}", writes=(f"out{i}",)) for i in range(1000)))
    [case] = sample(strategies.cases_for(largest, FEATURES), 0, [0])
    assert len(case.steps) == 1000


@pytest.mark.parametrize("seed", range(3))
def test_hypothesis_shrinks_to_the_smallest_graph(seed):
    def has_conflict(graph):
        return bool(Plan(graph).conflicts)

    quick = settings(max_examples=2000, derandomize=False)
    smallest = find(
        strategies.graphs({"retries"}), has_conflict, random=Random(seed), settings=quick
    )
    assert [(n.writes, n.depends_on, n.retries) for n in smallest.nodes] == [(("x",), (), 0)] * 2


@pytest.mark.parametrize(
    ("name", "nodes", "features"),
    [
        ("NoSlotCheck", 2, set()),
        ("ChecksConflictsOnlyWithinADepth", 3, set()),
        ("StartsAfterAnyDependency", 3, set()),
        ("SeesOnlyDirectDependencies", 3, set()),
        ("CommitsNodeByNode", 2, set()),
        ("FoldsByName", 2, {"reducers"}),
        ("RelaxedParallelCeiling", 2, {"max_parallel"}),
        ("NeverRetries", 1, {"retries"}),
    ],
)
def test_large_failing_cases_shrink_to_the_minimum(name, nodes, features):
    [mutant] = [each for each in NAMED if each.__name__ == name]
    large = strategies.cases(mutant.features, min_nodes=8, max_nodes=12)

    def job(candidate):
        for case in sample(large, 0, range(300)):
            campaign = Campaign(candidate, 0, Reach())
            campaign.judge(Setting(case, candidate.promises))
            if mutant.breaks in campaign.tally.certain():
                sighting = campaign.tally.root_causes()[mutant.breaks]
                return shrunk(candidate, Reach(), sighting).counterexample({mutant.breaks})
        raise AssertionError("no generated case failed")

    smallest = with_candidate(mutant, job).saved.case
    assert (len(smallest.graph.nodes), smallest.request) == (nodes, {})
    assert Setting(smallest, Promises(frozenset(features | {"nested_paths"}))).misfit() is None


def test_the_loser_of_a_race_reads_nothing_that_the_next_lap_writes():
    nodes = (
        Node("a", writes=("x",)),
        *(Node(name, ("a",)) for name in "bc"),
        Node("j", ("b", "c"), writes=("again",), any_join=True),
    )
    loop = {"nodes": list("abcj"), "while": {"path": "again", "equals": True}, "max_laps": 2}
    graph = FEATURES["projection"].grow(Graph(nodes, loops=(loop,)), (), [(1, 0, 0, 0)] * 4)
    assert (graph.nodes[1].reads, list(problems(graph))) == (("topic",), [])
