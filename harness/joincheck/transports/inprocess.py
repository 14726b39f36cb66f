"""The transport for `async` Python adapters: one virtual event loop per run, in this process."""

import asyncio
import sys
import threading
import time
from asyncio import Future
from collections.abc import AsyncGenerator, Callable
from contextvars import copy_context
from functools import partial
from typing import Any

from joincheck.case import Gate, Move
from joincheck.errors import AdapterError, Mishap
from joincheck.running.driver import Execution, Restless
from joincheck.running.history import FINAL_BOUNDARY
from joincheck.running.stage import Stage
from joincheck.running.tampering import tamper
from joincheck.running.virtual import VirtualExecution
from joincheck.transports.clock import VirtualClock
from joincheck.transports.hosting import HostedRun, PythonTransport, Witness
from joincheck.transports.loop import ORIGIN, POOL_NAME, VirtualLoop
from joincheck.transports.reusing import start
from joincheck.transports.watchdog import Stuck, Watchdog
from joincheck.transports.world import BaseWorld
from joincheck_reference.values import Json, State

CALLBACKS_PER_INSTANT = 20_000
CALLBACKS_PER_NODE = 500
STRAGGLER_SECONDS = 0.25


class NeedsRealTime(AdapterError):
    """The executor waits for something that the virtual loop cannot see."""


class World(BaseWorld["LoopRun"]):
    """All that an executor can do that the harness sees. An adapter's `run` receives one."""

    async def call(self, node: str, inputs: State) -> dict[str, Any]:
        """Make one attempt at a node. Returns `{path: value}` or raises `StepFailed`."""
        run = self._run
        if run.over:
            raise asyncio.CancelledError
        attempt = run.start(node, inputs)
        gate = node, attempt.number
        if attempt.answer.mutates_inputs:
            tamper(inputs)
        while True:
            opened = run.gates[gate] = Future(loop=run.loop)
            try:
                await opened
            except asyncio.CancelledError:
                if run.over:
                    raise
                run.witness.cancel(attempt)
                if not attempt.persists:
                    raise
                if run.witness.is_waiting(gate):
                    continue
            return run.deliver(attempt)

    async def release(
        self, state: State, *, boundary: str = FINAL_BOUNDARY, key: str | None = None
    ) -> None:
        """Let a result out. This is the event that the checks are meant to protect."""
        if self._run.over:
            raise asyncio.CancelledError
        self._run.release(state, boundary, key)
        await asyncio.sleep(0)  # a real release takes a while, and other tasks run meanwhile


class InProcess(PythonTransport):
    name = "in process"

    def __init__(self, adapter: type, patience: float) -> None:
        super().__init__(adapter, patience)
        self.clock = VirtualClock()
        self.escapes: list[str] = []
        self.watchdog = Watchdog(patience)
        self.watchdog.arm()

    def execution(self, stage: Stage, graph: Json, request: State, salt: int) -> Execution:
        return VirtualExecution(stage, LoopRun(self, stage, graph, request, salt))

    def vouch(self) -> None:
        # A thread of the executor's own gives itself away only when it reports back.
        ours = threading.current_thread()
        if any(t is not ours and not t.name.startswith(POOL_NAME) for t in threading.enumerate()):
            time.sleep(STRAGGLER_SECONDS)
        self.refuse_escapes()

    def refuse_escapes(self) -> None:
        if self.escapes:
            raise NeedsRealTime(f"the executor {self.escapes[0]}, so it cannot run on virtual time")

    def close(self) -> None:
        self.watchdog.disarm()


class LoopRun(HostedRun):
    def __init__(
        self, transport: InProcess, witness: Witness, graph: Json, request: State, salt: int
    ) -> None:
        super().__init__(witness)
        self.loop = VirtualLoop(salt, transport.escapes)
        self.has_timers = self.loop.has_timers
        self.gates: dict[Gate, Future[None]] = {}
        self._transport = transport
        self._graph, self._request = graph, request
        self._budget = CALLBACKS_PER_INSTANT + CALLBACKS_PER_NODE * len(graph.get("nodes") or ())
        self._outer_loop = asyncio._get_running_loop()
        self._outer_hooks = sys.get_asyncgen_hooks()

    def begin(self) -> None:
        asyncio._set_running_loop(self.loop)
        sys.set_asyncgen_hooks(None, self._close_generator)
        self._transport.clock.install(self.loop.time)
        self.loop.create_task(self._main())
        self._settle()

    async def _main(self) -> None:
        try:
            executor = self._transport.adapter(self._graph)
            returned = await start(executor, self._request, World(self), self)
        except (KeyboardInterrupt, GeneratorExit, SystemExit):
            raise
        except BaseException as error:
            self.fail(error)
        else:
            if not self.over:
                self.conclude(returned)

    def open(self, gates: Move) -> None:
        for gate in gates:
            if gate[1] > 0:
                self.gates.pop(gate).set_result(None)
            else:
                self.send(gate)
        self._settle()

    def dispatcher(self, callback: Callable[[Json], object]) -> Callable[[Json], object]:
        return partial(self.loop.call_soon, self.call_back, callback, context=copy_context())

    def advance(self, to_ms: float) -> None:
        self.loop.advance(ORIGIN + to_ms / 1000)
        self._settle()

    def next_timer_ms(self) -> float:
        return (self.loop.next_timer() - ORIGIN) * 1000

    def _settle(self) -> None:
        watchdog, is_idle = self._transport.watchdog, False
        watchdog.beats += 1
        try:
            is_idle = self.loop.settle(self._budget)
        except Stuck as stuck:
            self.keep(Mishap(f"the executor {stuck}"))
        except SystemExit as error:
            self.crash(error)
        finally:
            watchdog.beats += 1
        if not self.over:
            if self._transport.escapes:
                self._transport.refuse_escapes()
            if self.needs_a_look:
                self.at_idle()
            if not is_idle:
                raise Restless

    def _close_generator(self, generator: AsyncGenerator[Any, Any]) -> None:
        if not self.over:
            self.loop.create_task(generator.aclose())

    def close(self) -> None:
        self.over = True
        try:
            for _ in range(3):  # cleaning up may start further tasks
                if not [task.cancel() for task in self.loop.tasks if not task.done()]:
                    break
                self._settle()
        finally:
            self.loop.close()
            self._transport.clock.uninstall()
            sys.set_asyncgen_hooks(*self._outer_hooks)
            asyncio._set_running_loop(self._outer_loop)
