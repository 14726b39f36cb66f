"""What changed between two stored reports."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from joincheck.documents import read_document
from joincheck.documents.limits import MAX_REPORT_BYTES
from joincheck.documents.shape import check_shape
from joincheck.errors import InputError
from joincheck.files import schema_document
from joincheck.report import REPORT_VERSION, Change, Verdict
from joincheck_reference.schemas import Schema
from joincheck_reference.values import Json

DIFF_VERSION = 1
REPORT_SCHEMA = Schema(schema_document("report"))
WORSE = (Change.NEW_FAILURE, Change.LOST)


class Difference(NamedTuple):
    """Of one property. A verdict is `None` if that report's profile lacks the property."""

    before: Verdict | None
    after: Verdict | None
    change: Change | None
    detail: str | None
    """The new report's message or reason."""
    file: str | None


@dataclass(frozen=True)
class ReportDiff:
    """The two reports are as in their files."""

    old: Json
    new: Json

    @property
    def compared(self) -> list[str]:
        """A property that one report lacks was not selected there, unless the profile changed."""
        old, new = self.old["properties"], self.new["properties"]
        is_reprofiled = self.old["profile"] != self.new["profile"]
        return [name for name in new | old if is_reprofiled or (name in old and name in new)]

    @property
    def differences(self) -> dict[str, Difference]:
        """Each verdict that changed, and each failure that has another counterexample now."""
        found = {}
        for name in self.compared:
            old, new = (each["properties"].get(name, {}) for each in (self.old, self.new))
            before, after = (Verdict(each["verdict"]) if each else None for each in (old, new))
            was, now = (each.get("counterexample", {}) for each in (old, new))
            if before != after or was.get("message") != now.get("message"):
                detail = now.get("message") or new.get("reason")
                change = Change.between(before, after)
                found[name] = Difference(before, after, change, detail, now.get("file"))
        return found

    @property
    def worse(self) -> list[str]:
        return [name for name, each in self.differences.items() if each.change in WORSE]

    def features_only_in(self, report: Json) -> list[str]:
        return sorted({*report["features"]} - ({*self.old["features"]} & {*self.new["features"]}))

    def to_json(self) -> Json:
        about = "target", "executor_version", "profile", "seed", "cases", "runs"
        return {
            "old": {key: self.old.get(key) for key in about},
            "new": {key: self.new.get(key) for key in about},
            "features_gained": self.features_only_in(self.new),
            "features_lost": self.features_only_in(self.old),
            "properties": {name: each._asdict() for name, each in self.differences.items()},
        }


@dataclass(frozen=True)
class Diff:
    executors: list[ReportDiff]
    missing: list[str]
    """Executors that only the old comparison has judged."""
    added: list[str]

    @property
    def exit_status(self) -> int:
        if not any(each.compared for each in self.executors):
            return 3
        return int(bool(self.missing) or any(each.worse for each in self.executors))

    def to_json(self) -> Json:
        executors = [each.to_json() for each in self.executors]
        return {"version": DIFF_VERSION} | vars(self) | {"executors": executors}


def diff_files(old_file: Path, new_file: Path) -> Diff:
    """Two reports are compared whatever their targets. Comparisons are matched by target."""
    old, new = dict(_reports(old_file)), dict(_reports(new_file))
    if len(old) == len(new) == 1:
        return Diff([ReportDiff(*old.values(), *new.values())], [], [])
    pairs = [ReportDiff(old[name], new[name]) for name in new if name in old]
    return Diff(pairs, sorted(old.keys() - new.keys()), sorted(new.keys() - old.keys()))


def _reports(file: Path) -> Iterator[tuple[str, Json]]:
    data = read_document(file, MAX_REPORT_BYTES).data
    if not isinstance(data, dict) or data.keys().isdisjoint({"properties", "executors"}):
        raise InputError(f"{file}: this is not what --json of run or compare writes")
    columns = data.get("executors")
    for name, report in columns.items() if isinstance(columns, dict) else [(None, data)]:
        if not (name and isinstance(report, dict) and "error" in report):
            source = f"{file}: {name}" if name else str(file)
            check_shape(report, REPORT_SCHEMA, REPORT_VERSION, source)
            yield report["target"], report
