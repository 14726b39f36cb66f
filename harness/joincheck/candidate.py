"""The executor under test, on the transport that suits it."""

from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from joincheck.case import Schedule
from joincheck.defaults import DEFAULT_PATIENCE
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
        self.invocation = invocation(target)
        self.name = self.invocation[-1]
        self.transport = transport
        self.promises = transport.promises

    def run(
        self, setting: Setting, choose: Chooser, setup: Schedule, slowly: bool = False
    ) -> History:
        """`setup` gives all of the schedule but its moves."""
        stage = Stage(setting)
        start = self.transport.slow_execution if slowly else self.transport.execution

        def life() -> Execution:
            graph = setting.graph_for_adapter(setup.max_parallel)
            return start(stage, graph, clone(setting.case.request), setup.salt)

        return drive(
            stage, Restarting(stage, life, setup.crashes) if setup.crashes else life(), choose
        )


def with_candidate(
    target: Target, job: Callable[[Candidate], T], patience: float = DEFAULT_PATIENCE
) -> T:
    """Do `job` on the executor. If virtual time does not suit it, start over in real time."""

    def on(transport: Transport) -> T:
        with closing(transport):
            return job(Candidate(target, transport))

    adapter = resolve(target)
    if isinstance(adapter, Command):
        return on(Remote(adapter.argv, patience))
    if is_async(adapter) and not getattr(adapter, "real_time", False):
        try:
            return on(InProcess(adapter, patience))
        except NeedsRealTime:
            pass
    return on(RealTime(adapter, patience))
