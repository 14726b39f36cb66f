"""Which cases reach which lines, so that a mutant meets first the cases that can kill it."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


class Coverage:
    def __init__(self, files: Collection[str]) -> None:
        self.case = 0
        """The number of the case that is running."""
        self.called: set[tuple[str, str]] = set()
        """Files and qualified names."""
        self._files = files
        self._cases: defaultdict[tuple[str, int], set[int]] = defaultdict(set)

    @contextmanager
    def recording(self) -> Iterator[None]:
        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            self._cases[frame.f_code.co_filename, frame.f_lineno].add(self.case)
            return on_line

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            if frame.f_code.co_filename not in self._files:
                return None
            self.called.add((frame.f_code.co_filename, frame.f_code.co_qualname))
            return on_line

        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(None)

    def best_first(self, file: str, line: int) -> tuple[int, ...]:
        """The cases that reach this line, led by those that were the first to reach any."""
        pioneers = {min(cases) for cases in self._cases.values()}
        cases = self._cases.get((file, line)) or pioneers
        return tuple(sorted(cases, key=lambda case: (case not in pioneers, case)))
