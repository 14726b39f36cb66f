"""Validates many files. One that cannot be read does not keep the others from being checked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from joincheck.documents import files_in
from joincheck.errors import InputError
from joincheck.validating import validate
from joincheck.validating.findings import REPORT_VERSION, Validation
from joincheck_reference.values import Json


@dataclass
class Batch:
    profile: str
    validations: list[Validation] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)

    @property
    def files(self) -> list[Path | None]:
        return [*(each.file for each in self.validations), *self.unreadable]

    @property
    def exit_status(self) -> int:
        return 2 if self.unreadable else int(not all(each.valid for each in self.validations))

    def to_json(self) -> Json:
        return {
            "version": REPORT_VERSION,
            "profile": self.profile,
            "valid": self.exit_status == 0,
            "files": [each.to_json() for each in self.validations],
            "unreadable": [{"file": str(f), "message": m} for f, m in self.unreadable.items()],
        }


def validate_all(paths: Iterable[Path], profile: str) -> Batch:
    batch = Batch(profile)
    files: list[Path] = []
    for path in paths:
        try:
            files += files_in([path])
        except InputError as error:
            batch.unreadable[path] = str(error)
    for file in dict.fromkeys(files):
        try:
            batch.validations.append(validate(file, profile=profile))
        except InputError as error:
            batch.unreadable[file] = str(error)
    return batch
