"""simloom.

The simulated network and the periodic garbage collection are off. Its event log, and a full
collection after each run, cannot be.

- Rate: a random walk with no pause takes the fewest steps and draws. PCT ranks tasks at each step.
- Orders and counterexample: systematic search over gates runs each order once and then stops. A
  FIFO scheduler leaves it no other choice to enumerate.
"""

from functools import partial
from types import SimpleNamespace

import simloom

from measure.bench.peers.base import Setup, delays, gates, no_pause, paced, yields

LEAN = {"world": False, "gc_interval": 10**9}


def fifo(loop):
    return SimpleNamespace(descriptor="fifo", pick=lambda ready: 0)


def sampler(scheduler, pace):
    def explore(test, runs, seed):
        main, first = paced(test, pace), seed * runs
        found = simloom.explore(main, runs=runs, start_seed=first, scheduler=scheduler, **LEAN)
        assert not found.failed, found.failures

    return explore


def systematic(scheduler, pace, max_delays=1000):
    def explore(test, runs, seed):
        found = simloom.explore_systematic(
            paced(test, pace),
            max_delays=max_delays,
            max_schedules=runs,
            scheduler=scheduler,
            **LEAN,
        )
        assert not found.failed, found.failures

    return explore


drawn_delays = partial(delays, lambda: simloom.draw("delay", 1000) / 1000)
drawn_gates = partial(gates, partial(simloom.draw, "gate"))

SETUPS = [
    Setup("simloom: random, no pause", sampler("random", no_pause), best=("rate",)),
    Setup("simloom: random, yields", sampler("random", yields)),
    Setup("simloom: PCT 1, yields", sampler("pct:d=1", yields)),
    Setup("simloom: PCT 3, yields", sampler("pct:auto", yields)),
    Setup("simloom: systematic within 2 delays, yields", systematic("random", yields, 2)),
    Setup("simloom: FIFO, delays", sampler(fifo, drawn_delays)),
    Setup(
        "simloom: systematic, gates",
        systematic(fifo, drawn_gates),
        best=("orders", "counterexample"),
    ),
]
