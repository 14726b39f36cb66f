"""Fresh local processes, where no other engine's threads or patches can reach."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from typing import Any, TypeVar

from loky import ProcessPoolExecutor

from joincheck.errors import JoincheckError
from joincheck.process import prepare_child

T = TypeVar("T")

IDLE_SECONDS = 60
"""After which a process ends by itself, as it must if its parent was killed."""


class Processes:
    def __init__(self, size: int) -> None:
        self.size = size
        self._pool = ProcessPoolExecutor(size, timeout=IDLE_SECONDS, initializer=prepare_child)
        self._unanswered: set[Future[Any]] = set()

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        try:
            future: Future[T] = self._pool.submit(function, *arguments)
        except BrokenExecutor as error:
            raise _lost(error) from None
        self._unanswered.add(future)
        return future

    def result(self, future: Future[T]) -> T:
        try:
            answer = future.result()
        except BrokenExecutor as error:
            raise _lost(error) from None
        self._unanswered.remove(future)
        return answer

    def cancel(self, future: Any) -> None:
        if future.cancel():  # loky would fail it at shutdown, which a cancelled future refuses
            future.set_exception = lambda _: None

    def close(self) -> None:
        self._pool.shutdown(kill_workers=bool(self._unanswered))


def _lost(error: BrokenExecutor) -> JoincheckError:
    return JoincheckError(
        f"a process that ran the executor was lost. {' '.join(str(error).split())}"
    )


def in_own_process(job: Callable[[], T]) -> T:
    with closing(Processes(1)) as process:
        return process.result(process.submit(job))
