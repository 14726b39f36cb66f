"""A baseline: the failures that are known, each with a reason, and the properties that pass."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from joincheck.casefile import CaseFile, parse_case
from joincheck.documents import Document, Place, read_document, write_document
from joincheck.documents.shape import check_shape
from joincheck.errors import InputError, suggestion
from joincheck.files import schema_document, sole_writer
from joincheck.properties import PROPERTIES
from joincheck.report import Change, Report, Standing, Verdict
from joincheck_reference.schemas import Schema
from joincheck_reference.values import Json

BASELINE_VERSION = 1
BASELINE_SCHEMA = Schema(schema_document("baseline"))
UNEXPLAINED = "Not yet explained"


@dataclass(frozen=True)
class Baseline:
    file: Path
    known: dict[str, str] = field(default_factory=dict)
    passing: frozenset[str] = frozenset()
    cases: dict[str, CaseFile] = field(default_factory=dict)
    """Each known failure's counterexample. Without it, a shorter run could take it for fixed."""

    @classmethod
    def read(cls, file: Path, may_be_new: bool = False) -> Self:
        if not file.exists() or (file.is_file() and not file.stat().st_size):
            if may_be_new:
                return cls(file)
            raise InputError(f"{file}: there is no baseline yet. --update-baseline records it")
        document = read_document(file)
        data = document.data
        if isinstance(data, dict) and "properties" in data:
            raise InputError(f"{file}: this is a report. `joincheck diff` compares two of those")
        check_shape(data, BASELINE_SCHEMA, BASELINE_VERSION, str(file))
        for place, error in _errors(document):
            raise InputError(f"{file}:{document.position(place).line}: {error}")
        cases = (data.get("cases") or {}).items()
        return cls(
            file,
            data.get("known") or {},
            frozenset(data.get("passing") or ()),
            {name: parse_case(each, f"{file}: cases.{name}") for name, each in cases},
        )

    def standing(self, report: Report, only: Collection[str]) -> Standing:
        changes = {}
        for name in PROPERTIES:
            result = report.properties.get(name)
            change = Change.between(self._verdict(name), result.verdict if result else None)
            is_settled = change is Change.NEW_FAILURE or not report.is_partial
            if change and is_settled and (name in only or not only):
                changes[name] = change
        known = {name: self.known[name] for name in report.failed if name in self.known}
        return Standing(self.file, known, changes)

    def update(self, report: Report, only: Collection[str]) -> Standing:
        """Rewrite the file. Reasons stay, and so does what the run did not get to."""
        changes = self.standing(report, only).changes
        if report.out_of_time:
            unreached = report.with_verdict(Verdict.INCONCLUSIVE)
            changes = {name: each for name, each in changes.items() if name not in unreached}
        with sole_writer(self.file):
            current = self.read(self.file, may_be_new=True)  # another run may have written since
            updated = current._after(report, changes, fixed=self.known.keys() & changes)
            if updated != current or not self.file.exists():
                write_document(self.file, updated.to_json())
        excused = {name: updated.known[name] for name in report.failed}
        return Standing(self.file, excused, changes, updated=True)

    def _after(self, report: Report, changed: Collection[str], fixed: Collection[str]) -> Self:
        known = {name: reason for name, reason in self.known.items() if name not in fixed}
        cases = {name: each for name, each in self.cases.items() if name in known}
        for name, result in report.properties.items():
            if found := result.counterexample:
                known.setdefault(name, f"{UNEXPLAINED}: {found.message}")
                cases[name] = found.saved
        passing = self.passing.difference(changed).union(report.with_verdict(Verdict.PASS))
        return replace(self, known=known, passing=passing.difference(known), cases=cases)

    def _verdict(self, name: str) -> Verdict | None:
        if name in self.known:
            return Verdict.FAIL
        return Verdict.PASS if name in self.passing else None

    def to_json(self) -> Json:
        return {
            "version": BASELINE_VERSION,
            "known": self.known,
            "passing": sorted(self.passing),
            "cases": {name: self.cases[name].to_json() for name in sorted(self.cases)},
        }


def _errors(document: Document) -> Iterator[tuple[Place, str]]:
    for section in ("known", "passing", "cases"):
        for index, name in enumerate(document.data.get(section) or ()):
            place = section, index if section == "passing" else name
            if name not in PROPERTIES:
                yield place, f"there is no property {name!r}.{suggestion(name.lower(), PROPERTIES)}"
            if section == "known" and not (document.data[section][name] or "").strip():
                yield place, f"the known failure {name} needs a reason"
