"""What was measured, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from joincheck.evidence import RunSummary
from joincheck.experiments.trials import Trial


class Result(StrEnum):
    CORRECT = "correct"
    REFUSED = "refused"
    WRONG = "silently_wrong"
    BROKEN = "broken"
    """The executor crashed, hung or was lost."""

    @property
    def words(self) -> str:
        return self.replace("_", " ")


class Observation(NamedTuple):
    trial: Trial
    result: Result
    latency_ms: float | None = None
    """Virtual time until the decision."""
    detail: str = ""
    """Why it is not correct."""
    summary: RunSummary | None = None
    """Kept for the first run of each result."""


@dataclass
class Cell:
    """One workflow under one condition on one executor."""

    observations: list[Observation] = field(default_factory=list)
    unsupported: str | None = None
    expression_errors: list[str] = field(default_factory=list)

    def stratum(self, faulted: bool) -> list[Observation]:
        return [each for each in self.observations if (each.trial.fault is not None) == faulted]


@dataclass(frozen=True)
class Measurements:
    """Those of one corpus on one executor."""

    executor: str
    invocation: tuple[str, ...]
    cells: Mapping[tuple[str, str], Cell] = field(default_factory=dict)
    """By workflow and condition."""
    version: str | None = None
    in_real_time: bool = False
    error: str | None = None
    """Why there are no cells."""
