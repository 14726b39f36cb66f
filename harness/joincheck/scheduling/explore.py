"""Runs one case with single completions, simultaneous ones, other worker counts and upsets."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from math import inf
from random import Random
from time import time
from typing import NamedTuple

import networkx as nx

from joincheck.candidate import Candidate
from joincheck.case import Schedule
from joincheck.defaults import DEFAULT_ORDERS, FEW_ORDERS
from joincheck.judging.observe import Run
from joincheck.judging.twins import Twin, twin_settings
from joincheck.running.driver import Chooser
from joincheck.running.history import Finish
from joincheck.scheduling import choosers
from joincheck.scheduling.cover import TripleCover
from joincheck.scheduling.tree import OrderTree
from joincheck.setting import Setting

MAX_COVERED_NODES = 48
"""Planning a cover takes cubic time, so larger graphs get random priorities instead."""

ROUGHNESS = 6
"""By how many times an estimate of the orders may be too high."""

SPARING_COVER = 3
"""With few orders, the runs of a cover: about enough for each order of each pair."""

RANDOM_GROUPINGS = 2
OVERLAPPINGS = 3
CRASHED_EVERYWHERE = 3
"""Crashes are costly, so a graph of more nodes than this gets a third as many."""
WORKER_COUNTS = (None, 1, 2)


class Reach(NamedTuple):
    orders: int = DEFAULT_ORDERS
    """If a case has at most this many one-at-a-time orders, all are run."""
    keep_graph: bool = False
    """The graph is the user's: neither its worker count nor its shape may vary."""
    until: float = inf
    """When the time budget ends, on the wall clock."""

    def is_out_of_time(self) -> bool:
        return time() >= self.until


class Exploration:
    def __init__(self, candidate: Candidate, setting: Setting, seed: int, reach: Reach) -> None:
        self.exhausted = False
        """Whether every one-at-a-time order was run. Known once `runs` has ended."""
        self.candidate, self.setting = candidate, setting
        self._random = Random(seed)
        self._reach, self._orders = reach, reach.orders
        self._workers = setting.case.graph.max_parallel
        self._plain = Schedule((), self._workers)
        limited = setting.used | {"max_parallel"}
        self._vary_workers = (
            "max_parallel" in setting.features
            and not reach.keep_graph
            and not any(map(limited.issuperset, setting.promises.apart))
        )
        self._had_a_choice = False
        self._is_sparing = reach.orders <= FEW_ORDERS

    def runs(self) -> Iterator[Run]:
        reach = self._reach
        for run in () if reach.is_out_of_time() else self._all_runs():
            yield run
            # After a restless run, each further one would use up the whole budget too.
            if run.history.finish is Finish.RESTLESS or time() >= reach.until:
                return

    @cached_property
    def twins(self) -> list[Twin]:
        """One run of each case that should end as this one does."""
        if self.setting.has_timeouts and not self.candidate.transport.exact:
            return []  # a stall could make the two differ
        found = []
        for owner, setting in twin_settings(self.setting):
            history = self.candidate.run(setting, choosers.all_at_once, self._plain)
            found.append(Twin(owner, Run(setting, history, self._plain)))
        return found

    def replay(self, schedules: Iterable[Schedule], slowly: bool = False) -> Iterator[Run]:
        for schedule in schedules:
            yield self._run(choosers.following(schedule.moves), schedule, slowly)

    def _all_runs(self) -> Iterator[Run]:
        if self.setting.problems:
            self.exhausted = True
            yield self._run(choosers.all_at_once, self._plain)
            return
        yield from self._one_at_a_time()
        if self._had_a_choice:
            directions = [choosers.all_at_once, choosers.all_at_once_reversed]
            for choose in [self._random.choice(directions)] if self._is_sparing else directions:
                yield self._sampled(choose, self._workers)
            has_groups = len(self.setting.nodes) > 2 and not self._is_sparing
            for _ in range(RANDOM_GROUPINGS * has_groups):
                yield self._sampled(choosers.in_random_groups(self._random), self._workers)
        graph = self.setting.case.graph
        most = min(len(graph.nodes) - 1, graph.limits.get("max_parallel", len(graph.nodes)))
        for workers in WORKER_COUNTS if self._vary_workers else ():
            if workers != self._workers and (workers or 0) <= most:
                yield self._sampled(choosers.in_random_groups(self._random), workers)
        if self.setting.other:  # the cover knows nothing of the other run's steps
            count = 1 if self._is_sparing else OVERLAPPINGS
            yield from () if self.exhausted else (self._any_order() for _ in range(count))
        elif self.setting.case.events or "redelivery" in self.setting.used:
            yield from () if self.exhausted else self._events_at_each_point()
        if graph.durable:
            yield from self._crashes_at_each_point()

    def _any_order(self) -> Run:
        order = self._random.sample(list(self.setting.steps), len(self.setting.steps))
        return self._sampled(choosers.by_priority(order, self._random), self._workers)

    def _points(self, count: int, most: int) -> list[int]:
        return sorted(self._random.sample(range(count), min(count, most)))

    def _events_at_each_point(self) -> Iterator[Run]:
        yield (base := self._any_order())
        for point in self._points(len(base.history.moves), self._orders):
            choose = choosers.interrupting(choosers.following(base.history.moves), point)
            yield self._run(choose, base.schedule)

    def _crashes_at_each_point(self) -> Iterator[Run]:
        few = self._orders // 3 + 1
        is_small = len(self.setting.nodes) <= CRASHED_EVERYWHERE
        most = max(self._orders, DEFAULT_ORDERS) if is_small else few
        yield from self._crashes(self._any_order(), most)
        if self._had_a_choice:
            together = self._sampled(choosers.all_at_once, self._workers)
            yield from self._crashes(together, few if self._is_sparing else most)

    def _crashes(self, base: Run, most: int) -> Iterator[Run]:
        yield base
        points = self._points(base.history.result.moment if base.history.result else 0, most)
        once = [(point + 1,) for point in points]
        twice = [(point + 1, point + self._random.randint(3, 6)) for point in points[::4]]
        yield from self.replay(base.schedule._replace(crashes=each) for each in once + twice)

    def _one_at_a_time(self) -> Iterator[Run]:
        tree, seen = OrderTree(), deque[Run](maxlen=DEFAULT_ORDERS)
        for count in range(self._orders):
            run = self._run(tree.choose, self._plain)
            yield run
            seen.append(run)
            self._had_a_choice = self._had_a_choice or tree.estimated_size() > 1
            if count == 0 and self._has_too_many(tree.estimated_size()):
                break
            if not tree.advance():
                self.exhausted = True
                return
        yield from islice(self._cover(seen), SPARING_COVER if self._is_sparing else None)

    def _has_too_many(self, estimate: int) -> bool:
        """The estimate is rough, so near the limit the graph's own orders are counted."""
        if estimate <= self._orders * (2 - self._is_sparing):
            return False
        is_plain = not (self.setting.case.events or self.setting.has_timeouts)
        if estimate > self._orders * ROUGHNESS or not is_plain:
            return True
        edges = nx.DiGraph({node.id: [*node.depends_on] for node in self.setting.plan.order})
        return any(islice(nx.all_topological_sorts(edges), self._orders, None))

    def _cover(self, seen: Iterable[Run]) -> Iterator[Run]:
        if len(self.setting.nodes) > MAX_COVERED_NODES:
            yield from (self._any_order() for _ in range(self._orders))
            return
        cover = TripleCover(self.setting.plan, self._random)
        while True:
            for run in seen:
                cover.observe(list(run.activations), run.order())
            if (planned := cover.next_order()) is None:
                return
            steps = [self.setting.nodes[name].step for name in planned]
            seen = [self._sampled(choosers.by_priority(steps, self._random), self._workers)]
            yield from seen

    def _sampled(self, choose: Chooser, workers: int | None) -> Run:
        return self._run(choose, Schedule((), workers, self._random.randrange(1, 1000)))

    def _run(self, choose: Chooser, setup: Schedule, slowly: bool = False) -> Run:
        return Run(self.setting, self.candidate.run(self.setting, choose, setup, slowly), setup)
