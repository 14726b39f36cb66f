"""What a report shows of a failure: the case, and what happened under each schedule."""

from dataclasses import dataclass, field
from pathlib import Path

from joincheck.casefile import CaseFile
from joincheck.timeline import Timeline
from joincheck_reference import Decision, state_hash
from joincheck_reference.values import Json, State


@dataclass(frozen=True)
class RunSummary:
    order: str
    """The schedule as it happened, in words."""
    decision: Decision | None
    state: State | None
    cause: str | None
    timeline: Timeline = field(default=(), repr=False, compare=False)
    """For drawing. Its times are not repeatable in real time, so JSON leaves it out."""

    @property
    def hash(self) -> str | None:
        released = self.decision is Decision.RELEASED
        return state_hash(self.state) if released and self.state is not None else None

    def to_json(self) -> Json:
        return {key: getattr(self, key) for key in ("order", "decision", "state", "cause", "hash")}


@dataclass(frozen=True)
class Counterexample:
    message: str
    saved: CaseFile
    runs: tuple[RunSummary, ...]
    deterministic: bool = True
    """False if the executor did not do the same again under the same schedule."""
    file: Path | None = None

    def to_json(self) -> Json:
        case = self.saved.to_json()
        return {
            "message": self.message,
            "deterministic": self.deterministic,
            "file": None if self.file is None else str(self.file),
            **{k: v for k, v in case.items() if k not in ("version", "property", "about")},
            "runs": [each.to_json() for each in self.runs],
        }
