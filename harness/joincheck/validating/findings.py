"""What validation finds, as data."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

from joincheck.documents import Place
from joincheck_reference.values import Json

REPORT_VERSION = 1
MAX_NAMES_SHOWN = 5


class Kind(StrEnum):
    GRAPH = "graph"
    PIPELINE = "agentic-qe pipeline"
    CASE = "case"


class Severity(StrEnum):
    ERROR = "error"
    NOTE = "note"


@dataclass(frozen=True)
class Fix:
    kind: str
    """`dependency`, `join` or `reducer`."""
    text: str
    additions: Json
    """A part of a graph. Its `reducers` are added, and its `nodes` extend those of the same id."""


@dataclass(frozen=True)
class Finding:
    layer: str
    code: str
    message: str
    place: Place
    nodes: tuple[str, ...] = ()
    """The node at fault, if any. Of a conflict, all its writers."""
    severity: Severity = Severity.ERROR
    path: str | None = None
    """Of a conflict, the outer path in the state."""
    fixes: tuple[Fix, ...] = ()
    file: Path | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    column: int | None = field(default=None, compare=False)

    def to_json(self) -> Json:
        fixes = list(map(asdict, self.fixes))
        lists = {"place": list(self.place), "nodes": list(self.nodes), "fixes": fixes}
        return vars(self) | lists | {"file": self.file and str(self.file)}


@dataclass(frozen=True)
class Validation:
    """Two are equal if they find the same, in whichever file and line."""

    file: Path | None = field(compare=False)
    kind: Kind
    findings: tuple[Finding, ...]

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.severity is Severity.ERROR]

    @property
    def notes(self) -> list[Finding]:
        return [each for each in self.findings if each.severity is Severity.NOTE]

    @property
    def valid(self) -> bool:
        return not self.errors

    def to_json(self) -> Json:
        about = {"file": self.file and str(self.file), "kind": self.kind, "valid": self.valid}
        return about | {"findings": [each.to_json() for each in self.findings]}


def listed(names: Sequence[str]) -> str:
    """`'a', 'b' and 'c'`, cut short if there are many."""
    return in_words(map(repr, names[:MAX_NAMES_SHOWN]), len(names))


def in_words(first: Iterable[str], total: int) -> str:
    items = list(first)
    if total > len(items):
        items.append(f"{total - len(items):,} more")
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
