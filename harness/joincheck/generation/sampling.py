"""Draws numbered examples from a strategy, outside any test."""

from collections.abc import Callable
from random import Random
from typing import Any, TypeVar

from hypothesis import given, settings
from hypothesis import strategies as st

T = TypeVar("T")


def sampler(strategy: st.SearchStrategy[T], seed: int) -> Callable[[int], T]:
    """Each example depends on the seed and its own number alone.

    Hypothesis's own search would also depend on the examples before it, and on the constants in
    whatever modules are loaded. Its entry point for fuzzers does neither.
    """
    drawn: list[T] = []

    @settings(database=None)
    @given(strategy.map(drawn.append))
    def collect(_: None) -> None:
        pass

    fuzzed: Any = collect

    def draw(number: int) -> T:
        entropy, size = Random(f"{seed}/{number}"), 4096
        while not drawn:  # until the bytes are enough for the example that they describe
            fuzzed.hypothesis.fuzz_one_input(entropy.randbytes(size))
            size *= 2
        return drawn.pop()

    return draw
