"""A value in an experiment file, which knows where it is written."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from joincheck.documents import Document, Place
from joincheck.errors import InputError, suggestion
from joincheck.validating.places import spelled
from joincheck_reference.values import Json


@dataclass(frozen=True)
class Entry:
    file: Path
    document: Document
    value: Json
    """`None` if the file leaves it out."""
    place: Place = ()

    def __getitem__(self, key: str) -> "Entry":
        return self._child(key, (self.value or {}).get(key))

    def __iter__(self) -> Iterator["Entry"]:
        return (self._child(index, each) for index, each in enumerate(self.value or ()))

    def items(self) -> Iterator[tuple[str, "Entry"]]:
        return ((key, self[key]) for key in self.value or ())

    def _child(self, key: str | int, value: Json) -> "Entry":
        return Entry(self.file, self.document, value, (*self.place, key))

    @property
    def origin(self) -> str:
        return self.origin_of(self.place)

    def origin_of(self, place: Place) -> str:
        return "{}:{}:{}".format(self.file, *self.document.position(place))

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self.origin}: {spelled(self.place)}: {cause}")

    def require_known(self, what: str, name: str, known: Collection[str]) -> None:
        if name not in known:
            self.refuse(f"there is no {what} {name!r}.{suggestion(name, known)}")

    def require_count(self, most: int) -> None:
        if not 1 <= len(self.value) <= most:
            self.refuse(f"there must be from 1 to {most:,} entries, not {len(self.value):,}")
