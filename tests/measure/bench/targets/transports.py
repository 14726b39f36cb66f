"""Judged runs per second of wall time on the fixed graph, in process and as a subprocess."""

from time import perf_counter

from measure.bench import internals
from measure.bench.measuring import interleaved, row, spread
from measure.bench.workload import FIXED, TaskPerNode, graph_of


def report(effort):
    cases = [internals.case_of(graph_of(FIXED))] * (2 if effort.quick else 20)
    with internals.in_a_subprocess(TaskPerNode) as child:
        harnesses = {"in process": internals.Harness(TaskPerNode), "as a subprocess": child}

        def measure(name, seed):
            start = perf_counter()
            runs, failed = harnesses[name].judge(cases, seed)
            assert not failed
            return runs / (perf_counter() - start)

        rates = interleaved(harnesses, range(1 if effort.quick else 5), measure)
    row("", "median", "range")
    for name, each in rates.items():
        row(f"joincheck: {name}", *spread(each))
