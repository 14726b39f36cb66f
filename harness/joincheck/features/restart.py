from collections.abc import Sequence
from dataclasses import replace

from joincheck.features.base import FurtherFeature, Picks
from joincheck_reference import Graph


class Restart(FurtherFeature):
    """The crashes themselves are part of a schedule."""

    name = "restart"
    share = 0.07
    # Whether a count, a clock or a message outlives a crash is the executor's own choice.
    excludes = frozenset(
        {"retries", "deadline", "budget", "loops", "phases"}
        | {"hold", "cancel", "authority", "redelivery"}
    )

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return replace(graph, durable=True)
