"""Ends a stretch of work at Ctrl-C, even if the executor swallows the exception."""

import signal
import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Interrupts:
    def __init__(self) -> None:
        self.happened = False
        self._taken: list[signal.Signals] = []

    def __enter__(self) -> None:
        if threading.current_thread() is threading.main_thread():
            both = signal.SIGINT, signal.SIGTERM
            self._taken = [e for e in both if signal.getsignal(e) is signal.default_int_handler]
        for each in self._taken:
            signal.signal(each, self._interrupt)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        for each in self._taken:
            signal.signal(each, signal.default_int_handler)
        self.happened |= isinstance(error, KeyboardInterrupt)
        return self.happened  # whatever else went wrong may have come of it

    def _interrupt(self, number: int, frame: object) -> None:
        self.happened = True
        raise KeyboardInterrupt

    def until(self, results: Iterable[T]) -> Iterator[T]:
        """A result that an interrupt has disturbed says nothing of the executor."""
        for each in results:
            if self.happened:
                raise KeyboardInterrupt
            yield each
