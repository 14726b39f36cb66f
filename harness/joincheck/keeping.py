"""What outlasts a run: its saved counterexamples, and the baseline."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from joincheck.baseline import Baseline
from joincheck.errors import InputError
from joincheck.files import StrPath
from joincheck.report import Report


class NotWritten(InputError):
    """The run is done, but a case or the baseline could not be saved."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message, report)
        self.report = report

    def __str__(self) -> str:
        return str(self.args[0])


class Keeper:
    """Made before the run, so that a bad baseline costs no time."""

    def __init__(self, save_to: StrPath | None, baseline: StrPath | None, update: bool) -> None:
        if update and baseline is None:
            raise InputError("there is no baseline to update. Name its file, as with --baseline")
        self.folder = None if save_to is None else Path(save_to)
        self.baseline = None if baseline is None else Baseline.read(Path(baseline), update)
        self._update = update

    def keep(self, report: Report, only: Collection[str]) -> Report:
        if self.baseline:
            report = replace(report, standing=self.baseline.standing(report, only))
        try:
            if self.folder is not None:
                report = report.saved_to(self.folder)
            if self.baseline and self._update and not (report.mishaps or report.is_partial):
                report = replace(report, standing=self.baseline.update(report, only))
        except InputError as error:
            raise NotWritten(str(error), report) from None
        return report
