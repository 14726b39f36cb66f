"""Target 3: CPU milliseconds to a first counterexample, over the order-dependent named mutants.

All get the same cases in the same order: the directed ones that have several orders and one
correct result. A mutant is chosen if its decision or state differs between two runs of one.
joincheck stops after the case in which any property fails, and a peer at its failed assertion.
Nobody shrinks. A miss is a contender that reached the last case or a second of CPU time, and
counts as infinitely slow. Each mutant's time is its median over the seeds.
"""

from functools import partial
from itertools import islice
from math import inf
from statistics import median
from time import process_time

from measure.bench import peers
from measure.bench.measuring import compare_times, interleaved, number, row, start_afresh
from measure.bench.scripted import HashTest
from measure.bench.selecting import order_dependent

PATIENCE = 1.0
BUDGETS = (2, 4, 8, 16)


def with_joincheck(subject, seed):
    cases = [each.case for each in subject.cases]
    start = start_afresh()
    _, failed = subject.harness.judge(cases, seed)
    return process_time() - start if failed else inf


def with_peer(setup, subject, seed):
    start = start_afresh()
    for place, case in enumerate(subject.cases):
        test = HashTest(subject.mutant, case)
        try:
            setup.explore(test.run, setup.budget, seed * len(subject.cases) + place)
        except Exception:  # a deadlock or a crash is a counterexample too
            return (test.failed_at or process_time()) - start
        if process_time() > start + PATIENCE:
            break
    return inf


def with_each_budget(setups):
    return [each._replace(budget=budget) for each in setups for budget in BUDGETS]


def report(effort):
    subjects = list(islice(order_dependent(), 2 if effort.quick else None))
    seeds = range(1 if effort.quick else 3)
    setups = peers.setups("counterexample", effort)
    setups = with_each_budget(setups) if effort.every_setup else setups
    contenders = {None: with_joincheck} | {each: partial(with_peer, each) for each in setups}

    def measure(setup, subject):
        seconds = median(contenders[setup](subject, seed) for seed in seeds)
        return 1000 * seconds if seconds <= PATIENCE else inf

    times = interleaved(contenders, subjects, measure)
    row(f"{len(subjects)} mutants", "median", "quartiles", "misses")
    for setup, each in times.items():
        ranked, quarter = sorted(each), len(each) // 4
        quartiles = f"{number(ranked[quarter])} to {number(ranked[-1 - quarter])}"
        name = f"{setup.name}, {setup.budget} runs" if setup else "joincheck"
        row(f"  {name}", number(median(each)), quartiles, each.count(inf))
    compare_times(times.pop(None), times)
