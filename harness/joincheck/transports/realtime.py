"""The transport for executors that need threads, real I/O or the wall clock.

Idleness can only be estimated here. So a failure that could come from a wrong estimate, or from
a stall near a deadline, counts only if it happens again at the `SLOW` pace.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from math import ceil, inf
from typing import Any, NamedTuple

from joincheck.case import Gate, Move
from joincheck.errors import Mishap, StepFailed
from joincheck.running.driver import Execution, Restless
from joincheck.running.history import Attempt
from joincheck.running.stage import Stage
from joincheck.running.tampering import tamper
from joincheck.transports import threads
from joincheck.transports.hosting import HostedRun, PythonTransport, is_async
from joincheck.transports.realworld import AwaitableWorld, BlockingWorld
from joincheck.transports.reusing import start
from joincheck_reference.values import Json, State


class Pace(NamedTuple):
    shortest_timeout_ms: float
    """All times of a case shrink by one factor, until its shortest timeout is this long."""
    quiet: float
    """Seconds without a running thread or an event, after which the executor counts as idle."""
    deadlock: float
    """Seconds to wait although every thread of the executor waits for another."""


QUICK = Pace(60, 0.0001 if threads.HAS_THREAD_STATES else 0.003, 0)
SLOW = Pace(inf, 0.03, 0.5)

HORIZON = 5.0
"""Seconds that an undecided run may do nothing, before it is given up as inconclusive."""

LINGER, LINGER_ALLOWANCE = 0.3, 5.0
"""Seconds to watch a returned run whose threads may still wake: each time, and over all runs."""

POLL, LOOK = 0.001, 0.005
"""Seconds between looks at the stage, and between looks at what the threads wait for."""

EARLY_SHARE = 0.1
"""An executor starts its timer before the step's thread gets as far as `world.call`."""

LATE_CALLS = 1000
"""After a run is over its calls fail. One that retries this often is made to exit."""


class RealTime(PythonTransport):
    name = "real time"
    exact = False
    default_cases = 40
    max_nodes = 8

    def __init__(self, adapter: type, patience: float) -> None:
        super().__init__(adapter, patience)
        self.strangers = set(threading.enumerate())
        self.linger_left = LINGER_ALLOWANCE
        self._excepthook = threading.excepthook
        threading.excepthook = lambda _: None  # scripted failures end many threads

    def execution(self, stage: Stage, graph: Json, request: State, salt: int) -> Execution:
        return ThreadRun(self, stage, graph, request, QUICK)

    def slow_execution(self, stage: Stage, graph: Json, request: State, salt: int) -> Execution:
        return ThreadRun(self, stage, graph, request, SLOW)

    def close(self) -> None:
        threading.excepthook = self._excepthook


def _hasten(graph: Json, pace: Pace) -> float:
    """Scale the graph's timeouts and deadline down. Gives the factor."""
    fields = [(graph, "deadline_ms"), *((node, "timeout_ms") for node in graph["nodes"])]
    fields = [(record, name) for record, name in fields if record.get(name)]
    shortest = min((record[name] for record, name in fields), default=0)
    speed: float = max(1, shortest / pace.shortest_timeout_ms)
    for record, name in fields:
        record[name] = ceil(record[name] / speed)
    return speed


class ThreadRun(HostedRun):
    """The driver holds the lock except while it waits, so it sees the stage stand still."""

    def __init__(
        self, transport: RealTime, stage: Stage, graph: Json, request: State, pace: Pace
    ) -> None:
        super().__init__(stage)
        self._transport, self._stage, self._pace = transport, stage, pace
        self._lock = threading.Lock()
        self._gates: dict[Gate, Future[None]] = {}
        self._closing: Future[None] = Future()
        self._late_calls = 0
        self._elders = set(threading.enumerate())
        self._speed = 1 if stage.setting.problems else _hasten(graph, pace)
        stage.history.early_share = EARLY_SHARE
        self._thread = threading.Thread(target=self._main, args=(graph, request), daemon=True)

    # On the executor's threads.

    def _main(self, graph: Json, request: State) -> None:
        adapter = self._transport.adapter

        async def on_a_loop() -> None:
            with self._outcome():
                self._finish(await start(adapter(graph), request, AwaitableWorld(self), self))
            await asyncio.wrap_future(self._closing)  # late work goes on meanwhile

        with self._outcome():
            if is_async(adapter):
                asyncio.run(on_a_loop())
            else:
                self._finish(start(adapter(graph), request, BlockingWorld(self), self))

    @contextmanager
    def _outcome(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        with self.recording():
            super().fail(error)

    def note(self, kind: str, **data: Json) -> None:
        with self.recording():
            super().note(kind, **data)

    def dispatcher(self, callback: Callable[[Json], object]) -> Callable[[Json], object]:
        call = partial(self.call_back, callback)
        with suppress(RuntimeError):  # there is no event loop on this thread
            loop = asyncio.get_running_loop()
            return lambda data: loop.call_soon_threadsafe(call, data)
        return lambda data: threading.Thread(target=call, args=(data,), daemon=True).start()

    def _finish(self, returned: Json) -> None:
        with self.recording() as live:
            if live:
                self.conclude(returned)

    @contextmanager
    def recording(self) -> Iterator[bool]:
        """Gives whether the run is still being watched."""
        with self._lock:
            if not self.over:
                self._stage.set_clock(self._now_ms())
            yield not self.over

    def enter(self, node: str, inputs: State) -> tuple[Attempt, Future[None]]:
        with self.recording() as live:
            if not live:
                self._late_calls += 1
                raise StepFailed(node) if self._late_calls < LATE_CALLS else SystemExit
            attempt = self.start(node, inputs)
            opened = self._gates[node, attempt.number] = Future()
            if attempt.answer.mutates_inputs:
                tamper(inputs)
        return attempt, opened

    def leave(self, attempt: Attempt) -> dict[str, Any]:
        with self.recording() as live:
            if not live:
                raise StepFailed(attempt.node)
            return self.deliver(attempt)

    # On the driver's thread.

    def begin(self) -> None:
        self._lock.acquire()
        self._origin = time.monotonic()
        self._thread.start()
        self._settle()

    def open(self, gates: Move) -> None:
        if self.has_timers():  # what follows may be their doing, and not the gate's
            self._stage.advance(self._now_ms())
        for gate in gates:
            if gate[1] > 0:
                self._gates.pop(gate).set_result(None)
            else:
                self.send(gate)
        self._settle()

    def can_wait(self, limit_ms: float) -> bool:
        return self._stage.next_own_time() <= limit_ms

    def pass_time(self, limit_ms: float) -> bool:
        stage = self._stage
        own_time = stage.next_own_time()
        stage.advance(self._now_ms())
        if own_time == inf:
            before = stage.moments()
            self._await_the_executor()
            self._settle()
            return stage.moments() > before
        while (remaining := own_time - self._now_ms()) > 0:
            if stage.now_ms >= stage.deadlines_matter_until():
                self._origin -= remaining / self._speed / 1000  # nothing times this wait: skip it
            elif self._hears_within(min(remaining / self._speed / 1000, LOOK)):
                break
        self._settle()
        return True

    def _await_the_executor(self) -> None:
        """Nothing is left for the harness to do, so only a timer or I/O can bring more."""
        history = self._stage.history
        if history.result or history.crash:
            self._linger()
            return
        for _ in range(round(HORIZON / LOOK)):
            if not self.has_timers():
                self._hears_within(self._pace.deadlock)
                return
            if self._hears_within(LOOK):
                return
        raise Restless

    def _linger(self) -> None:
        transport = self._transport
        for _ in range(
            round(LINGER / LOOK) if transport.linger_left > 0 or self._pace is SLOW else 0
        ):
            if not threads.may_wake(self._newcomers()) or self._hears_within(LOOK):
                return
            transport.linger_left -= LOOK

    def _hears_within(self, seconds: float) -> bool:
        """Let the executor run for this long, or until it does something."""
        before, end = self._stage.moments(), time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and self._stage.moments() == before:
            self._pause(min(left, POLL))
        return self._stage.moments() > before

    def _pause(self, seconds: float) -> bool:
        """Gives whether a thread is running at its end."""
        self._lock.release()
        try:
            time.sleep(seconds)
            return any(map(threads.is_running, threads.others()))
        finally:
            self._lock.acquire()
            self._stage.set_clock(self._now_ms())

    def _settle(self) -> None:
        give_up = time.monotonic() + self._transport.patience
        calm = 0
        while calm < 2 and not self._stage.runaway:  # a look at many threads is not atomic
            before = self._stage.moments()
            busy = self._pause(self._pace.quiet / 2) or self._stage.moments() > before
            calm = 0 if busy else calm + 1
            if time.monotonic() > give_up:
                raise Mishap(f"the executor kept a thread busy for {self._transport.patience:g} s")
        self.at_idle()

    def _now_ms(self) -> float:
        return (time.monotonic() - self._origin) * 1000 * self._speed

    def _newcomers(self) -> set[threading.Thread]:
        return set(threads.others()) - self._elders

    def has_timers(self) -> bool:
        return threads.may_wake(set(threads.others()) - self._transport.strangers)

    def close(self) -> None:
        self.over = True
        self._lock.release()
        for gate in (*self._gates.values(), self._closing):
            if not gate.done():
                gate.set_result(None)
        self._thread.join(LOOK)
        for _ in range(round(LINGER / LOOK)):
            if self._thread.is_alive() and threads.may_wake(self._newcomers()):
                self._thread.join(LOOK)
        if self._thread.is_alive():
            threads.abandon(self._newcomers())
