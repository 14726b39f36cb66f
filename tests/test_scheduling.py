"""The schedules cover what they are said to cover."""

from itertools import combinations, permutations

import pytest

from controls import Supersteps
from helpers import case, node
from joincheck.candidate import with_candidate
from joincheck.scheduling.explore import Exploration, Reach
from joincheck.setting import Setting
from joincheck_reference import Plan

EIGHT = case(
    *(node(name) for name in "012"),
    *(node("3", after="0"), node("4", after="0 1"), node("5", after="2")),
    *(node("6", after="3 4"), node("7", after="5 6")),
)


def explore(subject, target="reference", **reach):
    def job(candidate):
        exploration = Exploration(
            candidate, Setting(subject, candidate.promises), 0, Reach(**reach)
        )
        return list(exploration.runs()), exploration.exhausted

    return with_candidate(target, job)


def single_orders(runs):
    singles = (run for run in runs if all(len(move) <= 1 for move in run.history.moves))
    return {tuple(run.order()) for run in singles if run.workers is None}


def test_few_orders_are_all_run():
    runs, exhausted = explore(case(*map(node, "abcd")))
    assert exhausted
    assert single_orders(runs) == set(permutations("abcd"))


def test_the_eight_node_graph_has_105_orders():
    runs, exhausted = explore(EIGHT, orders=105)
    assert (exhausted, len(single_orders(runs))) == (True, 105)


@pytest.mark.parametrize("subject", [EIGHT, case(*map(node, "abcdefghijkl"))])
def test_many_orders_are_covered_by_triples(subject):
    runs, exhausted = explore(subject)
    plan = Plan(subject.graph)
    possible = {
        (a.id, b.id, c.id)
        for a, b, c in permutations(plan.order, 3)
        if not (plan.leads_to(b, a) or plan.leads_to(c, b) or plan.leads_to(c, a))
    }
    assert {
        triple for order in single_orders(runs) for triple in combinations(order, 3)
    } == possible
    assert not exhausted
    assert len(runs) < 40


def test_only_the_orders_that_a_barrier_leaves_are_counted():
    runs, exhausted = explore(case(node("a"), node("b"), node("c", after="a")), Supersteps)
    assert (exhausted, single_orders(runs)) == (True, {("a", "b", "c"), ("b", "a", "c")})


def test_steps_also_finish_together_in_both_orders_and_with_other_worker_counts():
    runs, _ = explore(case(*map(node, "abc")))
    moves = {"".join(name for name, _ in move) for run in runs for move in run.history.moves}
    assert moves >= {"abc", "cba"}
    assert {run.workers for run in runs} == {None, 1, 2}


def test_a_users_graph_keeps_its_worker_count():
    runs, _ = explore(case(*map(node, "abc"), max_parallel=2), keep_graph=True)
    assert {run.workers for run in runs} == {2}


def test_a_slow_step_can_finish_first_but_never_makes_another_late():
    steps = {"slow": [{"delay_ms": 5000}]}
    free, _ = explore(case(node("quick"), node("slow"), steps=steps))
    timed, _ = explore(case(node("quick", timeout_ms=500), node("slow"), steps=steps))
    assert single_orders(free) == {("quick", "slow"), ("slow", "quick")}
    assert single_orders(timed) == {("quick", "slow")}
