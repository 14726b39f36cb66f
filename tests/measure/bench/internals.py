"""All that the benchmark uses of joincheck beyond its public API."""

import sys
from asyncio import _set_running_loop
from contextlib import closing, contextmanager
from math import inf
from random import Random
from typing import NamedTuple

from joincheck.campaign import Campaign
from joincheck.candidate import Candidate
from joincheck.case import Case, Schedule
from joincheck.corpus import directed_settings
from joincheck.defaults import DEFAULT_ORDERS
from joincheck.generation.scripts import plain_case
from joincheck.judging.observe import Run
from joincheck.running.tampering import tamper
from joincheck.scheduling.explore import Exploration, Reach
from joincheck.setting import Setting
from joincheck.transports.inprocess import InProcess
from joincheck.transports.loop import VirtualLoop
from joincheck.transports.remote import Remote
from joincheck_reference import Graph

__all__ = ["DEFAULT_ORDERS", "tamper"]

ORDER_CAP = 500
"""The `--orders` that stands for "all"."""


class Scripted(NamedTuple):
    """A case, with the parts of it that a hand-written test needs."""

    case: Case
    graph: dict
    answers: dict


class Result(NamedTuple):
    order: tuple
    outcome: tuple
    """The decision and the state."""


def _result(run):
    return Result(tuple(run.order()), (run.decision, run.state))


class Harness:
    """joincheck, ready to judge one executor."""

    def __init__(self, executor, transport=None):
        self._candidate = Candidate(executor, transport or InProcess(executor, patience=inf))
        self.promises = self._candidate.promises

    def judge(self, cases, seed, orders=DEFAULT_ORDERS):
        """Pays for all that each case costs, up to a failure. Gives the runs, and if one failed."""
        campaign = Campaign(self._candidate, seed, Reach(orders, keep_graph=True))
        for case in cases:
            campaign.judge(Setting(case, self.promises))
            if campaign.tally.sightings:
                break
        assert not campaign.tally.mishaps
        return campaign.tally.runs, bool(campaign.tally.sightings)

    def results(self, case):
        """One unjudged run for each of the usual schedules."""
        setting = Setting(case, self.promises)
        return map(_result, Exploration(self._candidate, setting, 0, Reach(keep_graph=True)).runs())

    def directed(self):
        """The valid directed cases in which only the steps' answers come from outside."""
        for setting, _ in directed_settings(self.promises):
            case = setting.case
            is_upset = case.events or case.graph.durable or "redelivery" in setting.used
            if not (setting.problems or is_upset):
                graph = setting.graph_for_adapter(case.graph.max_parallel)
                yield Scripted(case, graph, setting.scripts)

    def results_by(self, case, picks):
        """One unjudged run for each pick, which chooses one of the gates that are ready."""
        setting, schedule = Setting(case, self.promises), Schedule((), case.graph.max_parallel)
        for pick in picks:
            history = self._candidate.run(setting, lambda ready, _, p=pick: (p(ready),), schedule)
            yield _result(Run(setting, history, schedule))


@contextmanager
def in_a_subprocess(executor):
    target = f"{sys.modules[executor.__module__].__file__}:{executor.__name__}"
    with closing(Remote([sys.executable, "-m", "joincheck", "serve", target], 60)) as child:
        yield Harness(executor, child)


def case_of(graph):
    return plain_case(Graph.from_json(graph))


def run_bare(test, runs, seed):
    """Opens gates in random order on joincheck's loop, and records and judges nothing."""
    random, gates = Random(seed), []

    def pause():
        gates.append(loop.create_future())
        return gates[-1]

    for _ in range(runs):
        loop = VirtualLoop(0, [])
        _set_running_loop(loop)
        main = loop.create_task(test(pause))
        while loop.settle(10_000) and gates:
            gates.pop(int(random.random() * len(gates))).set_result(None)
        loop.close()
        _set_running_loop(None)
        main.result()


def clear_caches():
    """Those of bounded size. The others hold what a process works out once, whatever its cases."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("joincheck") else ():
            if callable(value) and hasattr(value, "cache_info") and value.cache_info().maxsize:
                value.cache_clear()
