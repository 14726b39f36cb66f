"""What a file gives in either format: data, and where each part of it is written."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple, Self

from joincheck_reference.values import Json

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""


class Position(NamedTuple):
    """Both count from 1."""

    line: int
    column: int

    @classmethod
    def after(cls, text: str) -> Self:
        return cls(text.count("\n") + 1, len(text) - text.rfind("\n"))


class Unreadable(Exception):
    def __init__(self, cause: str, position: Position | None = None) -> None:
        self.cause = cause
        self.position = position

    def about(self, path: Path) -> str:
        return ":".join(map(str, (path, *(self.position or ())))) + f": {self.cause}"


class Document(ABC):
    data: Json

    @abstractmethod
    def position(self, place: Place) -> Position:
        """Of the key or the list entry. For one that is absent, of the nearest that holds it."""

    def without_merges(self) -> "Document":
        """As a reader sees it to whom `<<` is a key like any other."""
        return self
