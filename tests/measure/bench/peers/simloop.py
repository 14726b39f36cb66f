"""simloop.

Shrinking is off by default. Its trace, and a full collection after each run, cannot be turned off.
It has no exhaustive search.

- Rate and orders: the random policy with no pause has the cheapest runs, and sees the orders about
  as evenly as any other. PCT takes half as long again for each run.
- Counterexample: the random policy, over yields or gates, which are about level.
"""

import simloop

from measure.bench.peers.base import Setup, delays, gates, no_pause, paced, yields


def explorer(pace, **options):
    def explore(test, runs, seed):
        seeds = range(seed * runs, (seed + 1) * runs)
        found = simloop.explore(paced(test, pace), seeds, **options)
        assert found is None, found.exception

    return explore


SETUPS = [
    Setup("simloop: random, no pause", explorer(no_pause), best=("rate", "orders")),
    Setup("simloop: random, yields", explorer(yields), best=("rate", "counterexample"), budget=2),
    Setup("simloop: PCT 1, yields", explorer(yields, policy="pct", pct_depth=1)),
    Setup("simloop: PCT 3, yields", explorer(yields, policy="pct", pct_depth=3)),
    Setup("simloop: random, delays", explorer(lambda: delays(simloop.sim.random.random))),
    Setup(
        "simloop: random, gates",
        explorer(lambda: gates(simloop.sim.random.randrange)),
        best=("counterexample",),
        budget=2,
    ),
]
