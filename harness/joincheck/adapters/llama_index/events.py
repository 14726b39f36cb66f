"""The events between steps. An event's type is its edge."""

from functools import cache
from typing import Any, TypeVar

from workflows.events import Event, HumanResponseEvent, InputRequiredEvent

Kind = TypeVar("Kind", bound="Note")


class Note(Event):
    index: tuple[int, ...] = ()
    widths: tuple[int, ...] = ()
    """The length of each list that `index` points into."""
    item: Any = None
    answers: tuple[Any, ...] = ()
    writes: Any = None

    def relayed(self, kind: type[Kind], **changes: Any) -> Kind:
        return kind(**{name: getattr(self, name) for name in Note.model_fields} | changes)


class Chunk(Note):
    node: str


class Question(Note, InputRequiredEvent):
    question: str
    answer_edge: str


class Answer(Note, HumanResponseEvent):
    question: str
    answer: Any


@cache
def edge(name: str, base: type[Note] = Note) -> Any:
    """A snapshot refers to a type by module and name, so it has to be found here."""
    name = name.replace(".", "_")
    globals()[name] = type(name, (base,), {"__module__": __name__})
    return globals()[name]
