"""An asyncio event loop on a virtual clock, which runs only until it has nothing left to do."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent import futures
from contextvars import Context, copy_context
from heapq import heappop, heappush
from math import inf
from typing import TYPE_CHECKING, Any, NoReturn

ORIGIN = 1000.0
"""No real loop's clock reads zero, and executors may rely on that."""

RESOLUTION = 1e-9
JOB_PATIENCE = 5.0
"""Real seconds to wait for a job in a thread."""

POOL_NAME = "joincheck"
_POOL = futures.ThreadPoolExecutor(thread_name_prefix=POOL_NAME)

# asyncio's stubs demand its own handle classes and every I/O method.
_EventLoop: Any = object if TYPE_CHECKING else asyncio.AbstractEventLoop


class Handle:
    """It has no `__init__`, because one is made for every step of a task."""

    __slots__ = ("call", "context", "due")
    call: tuple[Any, ...]
    """The callback and its arguments, or nothing once it is cancelled."""
    context: Context
    due: float

    def cancel(self) -> None:
        self.call = ()

    def cancelled(self) -> bool:
        return not self.call

    def when(self) -> float:
        return self.due


class SaltedTask(asyncio.Task[Any]):
    """Hashed by a number, not by address: `for task in done` varies between runs, yet replays."""

    __slots__ = ("__hash__",)  # each task's own, so that hashing runs no Python


class VirtualLoop(_EventLoop):  # type: ignore[misc]
    def __init__(self, salt: int, escapes: list[str]) -> None:
        self.now = ORIGIN
        self.tasks: list[asyncio.Future[Any]] = []
        self._escapes = escapes
        """Where to note that the executor depends on something that this loop cannot see."""
        self._thread = threading.get_ident()
        self._salt = salt
        self._ready: deque[Handle] = deque()
        self._timers: list[tuple[float, int, Handle]] = []
        self._timers_made = 0
        self._jobs: deque[tuple[futures.Future[Any], asyncio.Future[Any]]] = deque()
        self._task_factory: Any = None
        self._exception_handler: Any = None
        self._closed = False

    # For the harness.

    def settle(self, budget: int) -> bool:
        """Run until the loop would block. False if that takes more than `budget` callbacks."""
        ready = self._ready
        while budget:
            budget -= 1
            if ready:
                handle = ready.popleft()
                try:
                    if handle.call:
                        handle.context.run(*handle.call)
                except (Exception, asyncio.CancelledError) as error:
                    self.call_exception_handler({"message": "in callback", "exception": error})
            elif not self._jobs:
                return True
            elif not self._finish_job():
                break
        return False

    def has_timers(self) -> bool:
        return self.next_timer() < inf if self._timers else False

    def next_timer(self) -> float:
        timers = self._timers
        while timers and timers[0][2].cancelled():
            heappop(timers)
        return timers[0][0] if timers else inf

    def advance(self, to: float) -> None:
        self.now = max(self.now, to)
        while self._timers and self._timers[0][0] <= to + RESOLUTION:
            when, _, handle = heappop(self._timers)
            self.now = max(self.now, when)
            self._ready.append(handle)

    def _finish_job(self) -> bool:
        # Jobs take no virtual time, and report back in the order given, so that runs repeat.
        job, future = self._jobs[0]
        if not futures.wait([job], JOB_PATIENCE).done:
            self._escapes.append("blocks in a thread")
            return False
        self._jobs.popleft()
        if not future.done():
            if (error := job.exception()) is None:
                future.set_result(job.result())
            else:
                future.set_exception(error)
        return True

    # For asyncio.

    def time(self) -> float:
        return self.now

    def call_soon(self, *call: Any, context: Context | None = None) -> Handle:
        handle = Handle()
        handle.call, handle.context = call, copy_context() if context is None else context
        self._ready.append(handle)
        return handle

    def call_soon_threadsafe(
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> Handle:
        self._notice_thread()
        return self.call_soon(callback, *args, context=context)

    def _notice_thread(self) -> None:
        if threading.get_ident() != self._thread and not self._jobs:
            self._escapes.append("waits for a thread of its own")

    def call_later(
        self, delay: float, callback: Callable[..., object], *args: Any, context: Any = None
    ) -> Handle:
        return self.call_at(self.now + delay, callback, *args, context=context)

    def call_at(
        self, when: float, callback: Callable[..., object], *args: Any, context: Any = None
    ) -> Handle:
        handle = Handle()
        handle.call, handle.due = (callback, *args), when
        handle.context = copy_context() if context is None else context
        if when <= self.now:
            self._ready.append(handle)
        else:
            self._timers_made += 1
            heappush(self._timers, (when, self._timers_made, handle))
        return handle

    def create_future(self) -> asyncio.Future[Any]:
        return asyncio.Future(loop=self)

    def create_task(self, coro: Coroutine[Any, Any, Any], **options: Any) -> Any:
        if self._task_factory is None:
            task: Any = SaltedTask.__new__(SaltedTask)
            task.__hash__ = (hash((self._salt, len(self.tasks))) >> 16).__index__
            task.__init__(coro, loop=self, **options)
        else:
            task = self._task_factory(self, coro, **options)
        self.tasks.append(task)
        return task

    def run_in_executor(
        self, executor: futures.Executor | None, function: Callable[..., Any], *args: Any
    ) -> asyncio.Future[Any]:
        future = self.create_future()
        self._jobs.append(((executor or _POOL).submit(function, *args), future))
        return future

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if self._exception_handler is not None and not self._closed:
            self._exception_handler(self, context)

    def set_exception_handler(self, handler: Any) -> None:
        self._exception_handler = handler

    def get_exception_handler(self) -> Any:
        return self._exception_handler

    def set_task_factory(self, factory: Any) -> None:
        self._task_factory = factory

    def get_task_factory(self) -> Any:
        return self._task_factory

    get_debug = bool  # gives False without running Python, for every future that is made

    def is_running(self) -> bool:
        return not self._closed

    def is_closed(self) -> bool:
        self._notice_thread()  # one that comes back too late asks this, and says no more
        return self._closed

    def close(self) -> None:
        self._closed = True
        self._ready.clear()
        self._timers.clear()
        self.tasks.clear()

    def _ignore(self, *args: Any) -> None:
        """For calls that make no difference to a run."""

    add_signal_handler = remove_signal_handler = _ignore
    set_debug = set_default_executor = default_exception_handler = _ignore

    def _refuse_io(self, *args: Any, **kwargs: Any) -> NoReturn:
        self._escapes.append("uses a socket, a pipe or a subprocess")
        raise NotImplementedError("joincheck's event loop does no I/O")

    add_reader = add_writer = getaddrinfo = sock_connect = sock_recv = sock_sendall = _refuse_io
    create_connection = create_server = create_unix_connection = create_unix_server = _refuse_io
    connect_read_pipe = connect_write_pipe = subprocess_exec = subprocess_shell = _refuse_io
    create_datagram_endpoint = sock_accept = _refuse_io
