"""Hands the pieces of a job to its workers, and gives their answers back in order."""

import atexit
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import chdir, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TypeVar
from uuid import uuid4

import cloudpickle

from joincheck.errors import InputError, describe_exception
from joincheck.splitting.job import Job, Outline, Terms, require_same
from joincheck.splitting.worker import Worker

Piece = TypeVar("Piece")
Answer = TypeVar("Answer")
Task = Callable[[Worker, Piece], Answer]

AHEAD = 16
"""Pieces for each worker that may be out at once: enough to outlast a slow one."""


class Crew(Protocol):
    outline: Outline
    batch: int
    """How many cases are worth one trip."""

    def map(self, task: Task[Piece, Answer], pieces: Iterable[Piece]) -> Generator[Answer]: ...
    def close(self) -> None: ...


class Alone:
    """This process does it all."""

    batch = 1

    def __init__(self, job: Job) -> None:
        self._worker = Worker(job)
        self.outline, self.close = self._worker.outline, self._worker.close

    def map(self, task: Task[Piece, Answer], pieces: Iterable[Piece]) -> Generator[Answer]:
        return (task(self._worker, piece) for piece in pieces)


class Pool(Protocol):
    """Other processes, each of which runs one call at a time, in its main thread."""

    size: int

    def submit(self, function: Callable[..., object], *arguments: object) -> Any: ...
    def result(self, future: Any) -> Any: ...
    def cancel(self, future: Any) -> None: ...
    def close(self) -> None: ...


class Pooled:
    batch = 8

    def __init__(self, job: Job, pool: Pool) -> None:
        self._pool, self.close = pool, pool.close
        self._terms: Terms = {}
        try:
            self._ticket = _ticket(job)
            # One call for each worker, so that all load the executor at the same time.
            self.outline, *_ = self.map(Worker.introduce, range(pool.size))
        except BaseException:
            pool.close()
            raise
        self._terms = self.outline.terms

    def map(self, task: Task[Piece, Answer], pieces: Iterable[Piece]) -> Generator[Answer]:
        pool = self._pool
        futures = (pool.submit(_perform, self._ticket, self._terms, task, e) for e in pieces)
        pending = deque(islice(futures, AHEAD * pool.size))
        try:
            while pending:
                yield pool.result(pending[0])
                pending.popleft()
                pending.extend(islice(futures, 1))
        finally:
            for future in pending:
                pool.cancel(future)


def _ticket(job: Job) -> bytes:
    try:
        ticket: bytes = cloudpickle.dumps((uuid4(), Path.cwd(), job))
    except Exception as error:
        advice = "Name it as file.py:Class or module:Class"
        why = describe_exception(error)
        raise InputError(
            f"the adapter cannot be sent to other processes: {why}. {advice}"
        ) from None
    return ticket


_hired: dict[bytes, tuple[Path, Worker]] = {}
"""In a process of a pool: the worker of its latest job, and the folder that paths start from."""


def _perform(ticket: bytes, terms: Terms, task: Task[Piece, Answer], piece: Piece) -> Answer:
    if ticket not in _hired:
        dismiss()
        _, folder, job = cloudpickle.loads(ticket)
        with _inside(folder):
            _hired[ticket] = folder, Worker(job)
    folder, worker = _hired[ticket]
    require_same(terms, worker.outline.terms, "one worker", "another")
    with _inside(folder):
        return task(worker, piece)


def _inside(folder: Path) -> chdir[Path] | nullcontext[None]:
    """Another machine may have no such folder, and the adapter installed instead."""
    return chdir(folder) if folder.is_dir() else nullcontext()


@atexit.register
def dismiss() -> None:
    while _hired:
        _hired.popitem()[1][1].close()
