"""What a campaign found. It knows nothing of executors."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from joincheck.casefile import CaseFile
from joincheck.evidence import Counterexample
from joincheck_reference import Profile
from joincheck_reference.values import Json

REPORT_VERSION = 1
INTERRUPTED = 130
"""The exit status that shells give to Ctrl-C."""


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNSUPPORTED = "unsupported"
    INCONCLUSIVE = "inconclusive"


class Change(StrEnum):
    """How a verdict differs from an earlier one: a baseline's, or an older report's."""

    NEW_FAILURE = "new failure"
    LOST = "no longer exercised"
    FIXED = "now passes"
    GAINED = "newly exercised"

    @staticmethod
    def between(before: Verdict | None, after: Verdict | None) -> "Change | None":
        """`None` stands for a property that is not listed."""
        if before == after:
            return None
        if after is Verdict.FAIL:
            return Change.NEW_FAILURE
        if after is Verdict.PASS:
            return Change.FIXED if before is Verdict.FAIL else Change.GAINED
        return Change.LOST if before in (Verdict.PASS, Verdict.FAIL) else None


class Status(StrEnum):
    """What became of a case that was run again. One that names no property passes or fails."""

    FIXED = "fixed"
    STILL_FAILING = "still failing"
    BROKEN = "broken"
    PASSES = "passes"
    FAILS = "fails"


@dataclass(frozen=True)
class PropertyResult:
    verdict: Verdict
    cases: int = 0
    """How many cases put the property to the test."""
    exhausted: int = 0
    """In how many of those every one-at-a-time order was run. The rest were sampled."""
    reason: str | None = None
    """Why it is unsupported or inconclusive."""
    counterexample: Counterexample | None = None

    def to_json(self) -> Json:
        data: Json = {"verdict": self.verdict, "cases": self.cases, "exhausted": self.exhausted}
        data["sampled"] = self.cases - self.exhausted
        if self.reason:
            data["reason"] = self.reason
        if self.counterexample:
            data["counterexample"] = self.counterexample.to_json()
        return data


@dataclass(frozen=True)
class MishapRecord:
    """A run that was lost, because the executor hung, exited or broke the protocol."""

    message: str
    saved: CaseFile
    file: Path | None = None

    def to_json(self) -> Json:
        return {"message": self.message, "file": None if self.file is None else str(self.file)}


@dataclass(frozen=True)
class Replay:
    file: Path | None
    property: str | None
    status: Status
    failed: tuple[str, ...] = ()
    """The other properties that fail on this case."""
    why_broken: str | None = None

    def to_json(self) -> Json:
        file = None if self.file is None else str(self.file)
        return vars(self) | {"file": file, "failed": list(self.failed)}


@dataclass(frozen=True)
class Standing:
    """A report beside its baseline."""

    file: Path
    known: dict[str, str]
    """The failures that the baseline excuses, each with its reason."""
    changes: dict[str, Change]
    updated: bool = False
    """The baseline has taken the changes in."""

    @property
    def departures(self) -> dict[str, Change]:
        """The changes that fail the run."""
        pending = {} if self.updated else self.changes
        return {name: each for name, each in pending.items() if each is not Change.GAINED}

    def to_json(self) -> Json:
        return vars(self) | {"file": str(self.file)}


@dataclass(frozen=True)
class Report:
    invocation: tuple[str, ...]
    """The arguments that name the executor on the command line."""
    executor_version: str | None
    transport: str
    features: frozenset[str]
    profile: Profile
    seed: int
    cases: int
    runs: int
    unjudged_runs: int
    """Runs that never became idle, were still undecided at the horizon, or were lost."""
    properties: dict[str, PropertyResult]
    other_failures: tuple[str, ...]
    """Failed properties that were not asked for. A failure of one that was may be left to them."""
    mishaps: tuple[MishapRecord, ...]
    complete: bool
    """False if it stopped early, after too many mishaps, or a case given to `replay` is broken."""
    planned: int = 0
    """How many cases it set out to run."""
    out_of_time: bool = False
    """The time budget cut the cases or the shrinking short."""
    interrupted: bool = False
    shard: Json = None
    """For one shard of a job: its `number`, `of` how many, and what `merge` needs of it."""
    replayed: tuple[Replay, ...] = ()
    """Saved cases. They count toward no pass, so a verdict does not rest on untracked files."""
    standing: Standing | None = None
    is_replay: bool = False
    """It is about the given cases alone."""

    @property
    def target(self) -> str:
        return self.invocation[-1]

    @property
    def is_partial(self) -> bool:
        """What it did not see, the rest of the job might have."""
        return self.interrupted or self.shard is not None

    def with_verdict(self, verdict: Verdict) -> list[str]:
        return [name for name, result in self.properties.items() if result.verdict == verdict]

    @property
    def failed(self) -> list[str]:
        return self.with_verdict(Verdict.FAIL)

    @property
    def known(self) -> dict[str, str]:
        return self.standing.known if self.standing else {}

    @property
    def conforms(self) -> bool:
        """Nothing failed or was lost, and something was judged."""
        return self.exit_status == 0 and not self.failed

    @property
    def exit_status(self) -> int:
        """With a baseline, a known failure does not count, and any departure from it does."""
        if self.interrupted:
            return INTERRUPTED
        if self.standing.departures if self.standing else self.failed:
            return 1
        if self.mishaps or not self.complete:
            return 2
        return 0 if self.with_verdict(Verdict.PASS) or self.failed else 3

    def saved_to(self, folder: Path) -> "Report":
        """Write each case to a file, and give the report that names those files."""
        properties = dict(self.properties)
        for name, result in self.properties.items():
            if found := result.counterexample:
                found = replace(found, file=found.saved.save(folder))
                properties[name] = replace(result, counterexample=found)
        mishaps = tuple(replace(each, file=each.saved.save(folder)) for each in self.mishaps)
        return replace(self, properties=properties, mishaps=mishaps)

    def to_json(self) -> Json:
        data = {"version": REPORT_VERSION, "target": self.target} | vars(self)
        del data["invocation"], data["standing"], data["is_replay"], data["shard"]
        return data | {
            "features": sorted(self.features),
            "properties": {name: each.to_json() for name, each in self.properties.items()},
            "mishaps": [each.to_json() for each in self.mishaps],
            "other_failures": list(self.other_failures),
            "replayed": [each.to_json() for each in self.replayed],
            "baseline": self.standing and self.standing.to_json(),
            "shard": self.shard,
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the `report` of what had been found."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report
