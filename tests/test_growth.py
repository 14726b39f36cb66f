"""What keeps large graphs cheap gives what the definitions do, pair by pair and node by node."""

import json
import sys
from itertools import combinations

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from joincheck.fairness import graph_objections
from joincheck_reference import Graph, Plan, states
from joincheck_reference.admission.topology import stale_reads
from joincheck_reference.paths import covers, overlap
from joincheck_reference.views import Views
from measure import growth
from sample_graphs import graphs, has_an_order, reference_errors


@st.composite
def plans(draw):
    data = draw(graphs())
    assume(has_an_order(reference_errors(data)))
    return Graph.from_json(data), Plan(Graph.from_json(data))


def is_excused(plan, outer, outer_path, inner, inner_path):
    is_reduced = outer_path == inner_path and inner_path in plan.graph.reducers
    are_writes = outer_path in outer.writes and inner_path in inner.writes
    joins = (each for each in plan.order if {outer.id, inner.id} <= set(each.feeders))
    is_owned = any(covers(path, outer_path) for join in joins for path in join.joins)
    return is_reduced or (are_writes and is_owned)


@settings(max_examples=300)
@given(plans())
def test_overlaps_conflicts_and_stale_reads_are_those_of_each_pair(drawn):
    graph, plan = drawn
    changes = [(node, path) for node in plan.order for path in node.changes]
    overlaps = [
        (*one, *other)
        for one, other in combinations(sorted(changes, key=lambda each: len(each[1])), 2)
        if overlap(one[1], other[1]) and plan.unordered(one[0], other[0])
    ]
    assert sorted(map(repr, map(tuple, plan.overlaps()))) == sorted(map(repr, overlaps))
    assert list(plan.conflicts) == [e for e in plan.overlaps() if not is_excused(plan, *e)]
    assert set(stale_reads(graph)) == {
        reader.step
        for reader in plan.order
        for writer, path in changes
        if plan.unordered(reader, writer) and any(overlap(path, e) for e in reader.reads or ())
    }


@settings(max_examples=300)
@given(plans(), st.randoms(), st.sampled_from([{}, {"x": {"a": ["asked"], "b": 0}, "y": 0}]))
def test_remembered_views_give_the_same_inputs(drawn, random, asked):
    graph, plan = drawn
    assume(not any(graph_objections(graph)))
    succeeding = (node for node in plan.order if random.random() < 0.8)
    endings = states.Endings({n.id: {path: [n.id] for path in n.writes} for n in succeeding}, ())
    views = Views(plan, asked, endings)
    for node in random.sample(plan.order, len(plan.order)):
        expected = states.inputs(node, states.view(plan, asked, endings, node))
        assert states.inputs(node, views.of(node)) == expected


def calls_made_by(work):
    """Unlike a time, it is the same on each machine."""
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("job", [growth.validating, growth.running])
@pytest.mark.parametrize("shape", [e for e in growth.SHAPES if e not in growth.QUADRATIC_DATA])
def test_five_times_the_nodes_take_about_five_times_the_work(shape, job, tmp_path):
    (edges, data, target), file = growth.SHAPES[shape], tmp_path / "graph.json"

    def work(size):
        file.write_text(json.dumps(growth.graph_of(edges, data, size)))
        return calls_made_by(job(file, target))

    _, small, large = map(work, (2, 32, 160))
    assert large < 6 * small
