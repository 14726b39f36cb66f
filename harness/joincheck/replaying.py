"""Judges an executor on one case, from a file or from a strategy."""

from dataclasses import replace
from pathlib import Path

from joincheck.campaign import Campaign
from joincheck.candidate import Candidate, with_candidate
from joincheck.case import Case
from joincheck.casefile import CaseFile, load_case
from joincheck.counterexamples import describe
from joincheck.defaults import DEFAULT_PATIENCE
from joincheck.errors import InputError, suggestion
from joincheck.expecting import require_agreement
from joincheck.fairness import case_objections
from joincheck.files import StrPath
from joincheck.properties import PROPERTIES
from joincheck.report import Report
from joincheck.scheduling.explore import Reach
from joincheck.targets import Target


def replay(case: Case | StrPath, target: Target, *, patience: float = DEFAULT_PATIENCE) -> Report:
    """Run the case's saved schedules, then the usual ones, in case the fault has only moved.

    If the file names a property and that still fails, the report is about that property alone.
    """
    path = None if isinstance(case, Case) else Path(case)
    saved = CaseFile(case) if isinstance(case, Case) else load_case(Path(case))
    source, name = path or "case", saved.property
    for objection in case_objections(saved.case):
        raise InputError(f"{source}: {objection}")
    if name is not None and name not in PROPERTIES:
        raise InputError(f"{source}: property: {name!r} is unknown.{suggestion(name, PROPERTIES)}")

    require_agreement(saved, source)

    def job(candidate: Candidate) -> Report:
        campaign = Campaign(candidate, 0, Reach())
        for schedule in saved.schedules:
            graph = replace(saved.case.graph, max_parallel=schedule.max_parallel)
            campaign.fitting(replace(saved.case, graph=graph), source)
        setting = campaign.fitting(saved.case, source)
        campaign.smoke_test()
        campaign.judge(setting, saved.schedules)
        sightings = campaign.tally.sighting_of(name or "") or campaign.tally.root_causes()
        found = {
            failed: replace(describe(each.case, each.failure), file=path)
            for failed, each in sightings.items()
        }
        subjects = campaign.subjects()
        return campaign.report([each for each in subjects if each.id in found] or subjects, found)

    return with_candidate(target, job, patience)
