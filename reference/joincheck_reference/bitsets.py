"""Sets of small numbers, such as positions in canonical order, as the bits of an integer."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import TypeAlias

BitSet: TypeAlias = int


def union(sets: Iterable[BitSet]) -> BitSet:
    return reduce(or_, sets, 0)


def below(number: int) -> BitSet:
    return (1 << number) - 1


def highest(numbers: BitSet) -> int:
    return numbers.bit_length() - 1


def members(numbers: BitSet) -> Iterator[int]:
    """In rising order."""
    while numbers:
        lowest = numbers & -numbers
        yield highest(lowest)
        numbers ^= lowest
