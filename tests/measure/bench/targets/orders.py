"""Target 2: CPU milliseconds until the steps of the fixed graph have ended in all 105 orders.

The executor counts the orders, in the same way for all. A peer's clock stops at the last new
order, and joincheck's when it has judged the whole case. A miss is a peer that ran out of
schedules or of time. "Gates" are joincheck's method, written by hand on the peer's loop.
"""

from functools import partial
from math import inf
from statistics import median
from time import process_time

from measure.bench import internals, peers
from measure.bench.measuring import compare_times, interleaved, number, row, spread, start_afresh
from measure.bench.workload import FIXED, FIXED_ORDERS, Counting, PlainTest, graph_of

PATIENCE = 3.0
"""CPU seconds."""


class Enough(AssertionError):
    """A failure is the one way to stop a peer early."""


def with_joincheck(harness, seed):
    start = start_afresh()
    runs, failed = harness.judge([internals.case_of(graph_of(FIXED))], seed, internals.ORDER_CAP)
    assert not failed
    return process_time() - start, runs


def with_peer(setup, seed):
    plain, ends = PlainTest(FIXED, Counting), []

    async def test(pause):
        if not ends:  # a peer may repeat the run that failed
            await plain.run(pause)
            if len(Counting.seen) == FIXED_ORDERS or process_time() > start + PATIENCE:
                ends.append(process_time())
        if ends:
            raise Enough

    start = start_afresh()
    try:
        setup.explore(test, 1_000_000, seed)
    except AssertionError:
        if not ends:
            raise
    return min(ends, default=inf) - start, plain.runs


def report(effort):
    setups = peers.setups("orders", effort)
    contenders = {"joincheck: all orders": partial(with_joincheck, internals.Harness(Counting))}
    contenders |= {each.name: partial(with_peer, each) for each in setups}

    def measure(name, seed):
        Counting.seen.clear()
        seconds, runs = contenders[name](seed)
        return 1000 * seconds if len(Counting.seen) == FIXED_ORDERS else inf, runs

    figures = interleaved(contenders, range(1 if effort.quick else 5), measure)
    times = {name: [time for time, _ in each] for name, each in figures.items()}
    row("", "median", "range", "median runs")
    for name, each in figures.items():
        row(name, *spread(times[name]), number(median(runs for _, runs in each)))
    compare_times(times["joincheck: all orders"], {each: times[each.name] for each in setups})
