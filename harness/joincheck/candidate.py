"""The executor under test, on the transport that suits it."""

from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import TypeVar

from joincheck.case import Schedule
from joincheck.defaults import DEFAULT_PATIENCE
from joincheck.identity import Identity
from joincheck.running.driver import Chooser, Execution, drive
from joincheck.running.history import History
from joincheck.running.restarting import Restarting
from joincheck.running.stage import Stage
from joincheck.setting import Setting
from joincheck.targets import Command, Target, invocation, resolve
from joincheck.transports.base import Transport
from joincheck.transports.hosting import is_async
from joincheck.transports.inprocess import InProcess, NeedsRealTime
from joincheck.transports.realtime import RealTime
from joincheck.transports.remote import Remote
from joincheck_reference.values import clone

T = TypeVar("T")


class Candidate:
    def __init__(self, target: Target, transport: Transport) -> None:
        self.transport = transport
        self.promises = transport.promises
        self.identity = Identity(
            invocation(target), transport.version, transport.name, self.promises
        )
        self.name = self.identity.invocation[-1]

    def run(
        self, setting: Setting, choose: Chooser, setup: Schedule, slowly: bool = False
    ) -> History:
        """`setup` gives all of the schedule but its moves."""
        stage = Stage(setting)
        if setup.crashes:
            life = partial(self._life, stage, setup, slowly)
            return drive(stage, Restarting(stage, life, setup.crashes), choose)
        return drive(stage, self._life(stage, setup, slowly), choose)

    def _life(self, stage: Stage, setup: Schedule, slowly: bool) -> Execution:
        start = self.transport.slow_execution if slowly else self.transport.execution
        graph = stage.setting.graph_for_adapter(setup.max_parallel)
        return start(stage, graph, clone(stage.setting.case.request), setup.salt)


def open_candidate(target: Target, patience: float, real_time: bool) -> Candidate:
    adapter = resolve(target)
    if isinstance(adapter, Command):
        return Candidate(target, Remote(adapter.argv, patience))
    if real_time or getattr(adapter, "real_time", False) or not is_async(adapter):
        return Candidate(target, RealTime(adapter, patience))
    return Candidate(target, InProcess(adapter, patience))


def on_suitable_clock(attempt: Callable[[bool], T]) -> T:
    """If virtual time does not suit the executor, start over in real time."""
    with suppress(NeedsRealTime):
        return attempt(False)
    return attempt(True)


def with_candidate(
    target: Target, job: Callable[[Candidate], T], patience: float = DEFAULT_PATIENCE
) -> T:
    def attempt(real_time: bool) -> T:
        candidate = open_candidate(target, patience, real_time)
        with closing(candidate.transport):
            return job(candidate)

    return on_suitable_clock(attempt)
