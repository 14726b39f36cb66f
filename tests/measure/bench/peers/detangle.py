"""detangle.

The database, shrinking and the seeding of `random` in each run are off, as they only cost time.

- Rate: the fewer loop steps, the faster, so no pause beats a yield, which beats a timer. DFS is
  faster still, but its first hundred runs all end in one order, so the random walk counts.
- Orders: DFS over gates, with `reorder` off, runs each order once. Over yields it drowns in
  interleavings that end alike, and PCT is too uneven. A random walk and delays are about level.
- Counterexample: DFS over gates stops once a small graph is exhausted. Without gates, PCT of
  depth 1 is the likeliest to reverse two steps within two runs.
"""

from functools import partial
from random import Random

import detangle

from measure.bench.peers.base import Setup, delays, gates, no_pause, paced, yields


def explorer(strategy, pace, reorder=True):
    def explore(test, runs, seed):
        detangle.explore(
            paced(test, pace),
            runs=runs,
            seed=seed,
            strategy=strategy() if callable(strategy) else strategy,
            reorder=reorder,
            seed_random=False,
            database=False,
            shrink=False,
        )

    return explore


def with_own_delays(test, runs, seed):
    """Gives up replay, to save the cost of recording each draw."""
    explorer(detangle.Strategy, partial(delays, Random(seed).random), False)(test, runs, seed)


drawn_delays = partial(delays, partial(detangle.uniform, 0, 0.999, 1000))
drawn_gates = partial(gates, lambda count: detangle.randint(0, count - 1))
exhaustive = partial(detangle.DFS, max_delays=1000)

SETUPS = [
    Setup("detangle: random, no pause", explorer("random", no_pause), best=("rate",)),
    Setup("detangle: PCT 1, no pause", explorer("pct:1", no_pause)),
    Setup("detangle: DFS, no pause", explorer(exhaustive, no_pause), best=("rate",)),
    Setup("detangle: random, yields", explorer("random", yields), best=("rate", "orders")),
    Setup("detangle: auto, yields", explorer("auto", yields)),
    Setup("detangle: PCT 1, yields", explorer("pct:1", yields), best=("counterexample",), budget=2),
    Setup("detangle: PCT 3, yields", explorer("pct:3", yields)),
    Setup("detangle: DFS, yields", explorer(exhaustive, yields)),
    Setup("detangle: DFS within 3 delays, yields", explorer("dfs:3", yields)),
    Setup("detangle: FIFO, drawn delays", explorer("random", drawn_delays, reorder=False)),
    Setup("detangle: FIFO, own delays", with_own_delays, best=("orders",)),
    Setup("detangle: random, gates", explorer("random", drawn_gates, reorder=False)),
    Setup(
        "detangle: DFS, gates",
        explorer(exhaustive, drawn_gates, reorder=False),
        best=("orders", "counterexample"),
    ),
    Setup("detangle: FIFO, yields", explorer(detangle.Strategy, yields, False), best=("rate",)),
]
