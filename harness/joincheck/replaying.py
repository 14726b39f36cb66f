"""Judges an executor on given cases: a file, a folder of them, or one from a strategy."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from joincheck.baseline import Baseline
from joincheck.campaign import Campaign
from joincheck.candidate import Candidate, with_candidate
from joincheck.case import Case
from joincheck.casefile import CaseFile, load_case
from joincheck.counterexamples import describe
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
from joincheck.tally import Tally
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
        planned = self._campaign.fitting(saved, path or "case")
        if not self._campaign.tally.cases:
            self._campaign.smoke_test()
        judge = self._campaign.judge(*planned)
        replay = status_of(judge, saved, path)
        if replay.status is Status.FIXED:
            replay = replace(replay, failed=tuple(n for n in replay.failed if n not in self._known))
        self._replays.append(replay)
        tally = Tally.of(judge)
        others = {name: each for name, each in tally.root_causes().items() if name in replay.failed}
        for name, each in (tally.sighting_of(saved.property or "") or others).items():
            if name not in self._found:
                self._found[name] = replace(describe(each.case, each.failure), file=path)

    def report(self) -> Report:
        campaign = self._campaign
        shown = [each for each in campaign.subjects() if each.id in self._found]
        unshown = campaign.tally.root_causes()
        subjects = shown or [each for each in campaign.subjects() if each.id not in unshown]
        complete = all(each.status is not Status.BROKEN for each in self._replays)
        report = campaign.report(subjects, self._found)
        return replace(report, replayed=tuple(self._replays), complete=complete, is_replay=True)


def require_sound(saved: CaseFile, source: object) -> None:
    for objection in case_objections(saved.case):
        raise InputError(f"{source}: {objection}")
    if (name := saved.property) is not None and name not in PROPERTIES:
        raise InputError(f"{source}: property: {name!r} is unknown.{suggestion(name, PROPERTIES)}")
    require_agreement(saved, source)
