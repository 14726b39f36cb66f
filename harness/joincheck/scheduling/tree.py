"""Depth-first search over every order in which gates can open one at a time."""

from math import prod

from joincheck.case import Gate, Move


class OrderTree:
    """The tree is found while it is walked, so it holds only what the executor really offers."""

    def __init__(self) -> None:
        self._path: list[int] = []
        self._widths: list[int] = []

    def choose(self, ready: list[Gate], can_wait: bool) -> Move:
        level, count = len(self._widths), len(ready)
        self._widths.append(count + can_wait)
        index = self._path[level] if level < len(self._path) else 0
        if index < count:
            return (ready[index],)
        return () if can_wait else (ready[-1],)  # the executor did not repeat itself

    def estimated_size(self) -> int:
        """Knuth's estimate, from the last run."""
        return prod(self._widths)

    def advance(self) -> bool:
        """Prepare the next order. False if there is none."""
        widths = self._widths
        path = (self._path + [0] * len(widths))[: len(widths)]
        while path and path[-1] + 1 >= widths[len(path) - 1]:
            path.pop()
        if path:
            path[-1] += 1
        self._path, self._widths = path, []
        return bool(path)
