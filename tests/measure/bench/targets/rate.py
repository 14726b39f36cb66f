"""Target 1: runs per CPU-second. joincheck judges each in full, and a peer makes one assertion.

joincheck pays for the whole of each case: building it, planning its orders, running and judging.
Graphs weigh alike, however many runs a contender spends on each. A set-up that shows only one
order of the fixed graph in 100 runs explores nothing, and is listed apart.
"""

from functools import partial
from statistics import harmonic_mean, median
from time import process_time

from measure.bench import internals, peers
from measure.bench.internals import DEFAULT_ORDERS, ORDER_CAP
from measure.bench.measuring import interleaved, row, spread, start_afresh
from measure.bench.workload import FIXED, Counting, PlainTest, TaskPerNode, graph_of, random_shape

PEER_RUNS = 100
"""On each graph, which makes a peer's start-up negligible."""


def judged(harness, orders, shape, seed):
    runs, failed = harness.judge([internals.case_of(graph_of(shape))], seed, orders)
    assert not failed
    return runs


def asserted(explore, shape, seed):
    test = PlainTest(shape)
    explore(test.run, PEER_RUNS, seed)
    return test.runs


def orders_shown(setup):
    Counting.seen.clear()
    setup.explore(PlainTest(FIXED, Counting).run, PEER_RUNS, 0)
    return len(Counting.seen)


def rate(run, shapes, turn):
    rates = []
    for number, shape in enumerate(shapes):
        start = start_afresh()
        rates.append(run(shape, turn * len(shapes) + number) / (process_time() - start))
    return harmonic_mean(rates)


def report(effort):
    harness = internals.Harness(TaskPerNode)
    ours = {
        f"joincheck: all orders, up to {ORDER_CAP}": partial(judged, harness, ORDER_CAP),
        "joincheck: default cover": partial(judged, harness, DEFAULT_ORDERS),
    }
    rivals, apart, overlapping = {}, {}, []
    for setup in peers.setups("rate", effort):
        orders, run = orders_shown(setup), partial(asserted, setup.explore)
        if orders == 1:
            apart[f"apart, {setup.name}"] = run
        else:
            rivals[name := f"{setup.name} ({orders} orders)"] = run
            overlapping += [name] * setup.overlaps_steps
    apart["ceiling, bare gates on joincheck's loop"] = partial(asserted, internals.run_bare)
    contenders = ours | rivals | apart
    rounds, sizes = (range(1), (4, 10, 16)) if effort.quick else (range(5), range(4, 17))
    workloads = {
        "The fixed graph": lambda turn: [FIXED] * (1 if effort.quick else 5),
        "Random graphs of 4 to 16 nodes": lambda turn: [random_shape(n, turn) for n in sizes],
    }
    for run in contenders.values():
        run(random_shape(4, "warm-up"), 0)
    for title, shapes in workloads.items():
        rates = interleaved(
            contenders, rounds, lambda name, turn, of=shapes: rate(contenders[name], of(turn), turn)
        )
        bests = [max(median(rates[name]) for name in names) for names in (rivals, overlapping)]
        row(title, "median", "range", "to best peer", "to best pausing")
        for name, each in rates.items():
            row(f"  {name}", *spread(each), *(f"{median(each) / best:.2f}" for best in bests))
    print(
        "  The target is at least 2.00. The last column leaves out peers whose steps never pause."
    )
