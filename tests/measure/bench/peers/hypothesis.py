"""Hypothesis with looptime.

The database, shrinking, the deadline and looptime's idle cycles are off, and one loop serves all
the runs of a graph. looptime never reorders tasks, so the order has to come from delays or gates.

Each draw is dear, so a run makes just one: a seed, or a byte for each delay. Drawing at each step
with `st.data()` halves the rate. Bytes found all the orders sooner than seeds did.
"""

import asyncio
from functools import partial
from itertools import cycle
from random import Random

import hypothesis
import looptime
from hypothesis import strategies as st

from measure.bench.peers.base import Setup, delays, gates, paced, yields


def runner():
    lean = {"noop_cycles": 0, "resolution": 1e-9, "idle_timeout": 0}
    return asyncio.Runner(loop_factory=partial(looptime.new_event_loop, **lean))


def explorer(strategy, pace):
    def explore(test, runs, seed):
        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=runs,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(strategy)
        def check(drawn):
            loop.run_until_complete(paced(test, partial(pace, drawn))())

        with runner() as running:
            loop = running.get_loop()
            check()

    return explore


def alone(test, runs, seed):
    with runner() as running:
        for _ in range(runs):
            running.get_loop().run_until_complete(test(yields()))


def seeded_delays(seed):
    return delays(Random(seed).random)


def seeded_gates(seed):
    return gates(Random(seed).randrange)


def drawn_delays(data):
    return delays(cycle(byte / 256 for byte in data).__next__)


seeds = st.integers(0, 2**32)

SETUPS = [
    Setup(
        "Hypothesis: a seed for delays",
        explorer(seeds, seeded_delays),
        best=("rate", "counterexample"),
    ),
    Setup("Hypothesis: a seed for gates", explorer(seeds, seeded_gates)),
    Setup(
        "Hypothesis: drawn delays",
        explorer(st.binary(min_size=16, max_size=16), drawn_delays),
        best=("orders",),
    ),
    Setup("looptime alone: yields", alone, best=("rate",)),
]
