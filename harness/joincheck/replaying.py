"""Judges an executor on given cases: a file, a folder of them, or one from a strategy."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from joincheck import planning, verdicts
from joincheck.baseline import Baseline
from joincheck.campaign import Campaign
from joincheck.candidate import Candidate, with_candidate
from joincheck.case import Case
from joincheck.casefile import CaseFile, load_case
from joincheck.defaults import DEFAULT_PATIENCE
from joincheck.documents import files_in
from joincheck.errors import InputError, suggestion
from joincheck.evidence import Counterexample
from joincheck.expecting import require_agreement
from joincheck.fairness import case_objections
from joincheck.files import StrPath
from joincheck.properties import PROPERTIES
from joincheck.report import Replay, Report, Status
from joincheck.saved import broken, status_of
from joincheck.scheduling.explore import Reach
from joincheck.targets import Target


def replay(
    case: Case | StrPath,
    target: Target,
    *,
    patience: float = DEFAULT_PATIENCE,
    baseline: StrPath | None = None,
) -> Report:
    """Run the case's saved schedules, then the usual ones, in case the fault has only moved.

    If a file names a property and that still fails, the report is about that property alone.
    The baseline's known failures do not count against a case that is fixed.
    """
    known = Baseline.read(Path(baseline)).known if baseline else {}

    def job(candidate: Candidate) -> Report:
        again = _Again(Campaign(candidate, 0, Reach()), known)
        if isinstance(case, Case):
            again.run(CaseFile(case), None)
        elif Path(case).is_dir():
            again.run_folder(Path(case))
        else:
            again.run(load_case(Path(case)), Path(case))
        return again.report()

    return with_candidate(target, job, patience)


class _Again:
    def __init__(self, campaign: Campaign, known: Collection[str]) -> None:
        self._campaign, self._known = campaign, known
        self._replays: list[Replay] = []
        self._found: dict[str, Counterexample] = {}

    def run_folder(self, folder: Path) -> None:
        """One bad file does not keep the others from being run."""
        for path in files_in([folder]):
            try:
                self.run(load_case(path), path)
            except InputError as error:
                self._replays.append(broken(path, error))

    def run(self, saved: CaseFile, path: Path | None) -> None:
        require_sound(saved, path or "case")
        planned = planning.fitting(self._campaign.candidate, saved, path or "case")
        if not self._campaign.tally.cases:
            self._campaign.smoke_test()
        tally = self._campaign.judge(*planned, only_news=False)
        replay = status_of(tally, planned.setting.promises, saved, path)
        if replay.status is Status.FIXED:
            replay = replace(replay, failed=tuple(n for n in replay.failed if n not in self._known))
        self._replays.append(replay)
        others = [each for name, each in tally.root_causes().items() if name in replay.failed]
        for each in tally.unexplained(saved.property or "", set())[:1] or others:
            self._found.setdefault(each.property, replace(each.counterexample(set()), file=path))

    def report(self) -> Report:
        candidate, tally = self._campaign.candidate, self._campaign.tally
        known, unshown = verdicts.subjects(candidate.promises.profile), tally.root_causes()
        shown = [each for each in known if each.id in self._found]
        subjects = shown or [each for each in known if each.id not in unshown]
        if self._found:
            candidate.transport.vouch()
        complete = all(each.status is not Status.BROKEN for each in self._replays)
        report = verdicts.report(candidate.identity, 0, tally, subjects, self._found)
        return replace(report, replayed=tuple(self._replays), complete=complete, is_replay=True)


def require_sound(saved: CaseFile, source: object) -> None:
    for objection in case_objections(saved.case):
        raise InputError(f"{source}: {objection}")
    if (name := saved.property) is not None and name not in PROPERTIES:
        raise InputError(f"{source}: property: {name!r} is unknown.{suggestion(name, PROPERTIES)}")
    require_agreement(saved, source)
