"""Runs the reference on a counterexample, to set one legal behaviour beside the faulty one."""

from joincheck.candidate import Candidate, with_candidate
from joincheck.case import Schedule
from joincheck.counterexamples import summary_of
from joincheck.evidence import Counterexample, RunSummary
from joincheck.report import Report
from joincheck.scheduling.explore import Exploration, Reach
from joincheck.setting import Setting
from joincheck.timeline import CRASH, Event, Kind, Timeline
from joincheck_reference import ReferenceExecutor


def reference_runs(report: Report) -> dict[str, RunSummary]:
    """For each failed property whose counterexample has only one run."""
    found = {name: each.counterexample for name, each in report.properties.items()}
    lone = {name: each for name, each in found.items() if each and len(each.runs) == 1}

    class Peer(ReferenceExecutor):
        """With more features, it would refuse graphs and give accounts that the other need not."""

        features = set(report.features)
        profile = report.profile

    def job(candidate: Candidate) -> dict[str, RunSummary]:
        return {name: _rerun(candidate, each) for name, each in lone.items()}

    return with_candidate(Peer, job) if lone else {}


def _rerun(candidate: Candidate, found: Counterexample) -> RunSummary:
    exploration = Exploration(candidate, Setting(found.saved.case, candidate.promises), 0, Reach())

    def under(schedule: Schedule) -> RunSummary:
        return summary_of(next(exploration.replay([schedule])))

    # A crash is scheduled by a count that includes saves, and each executor saves in its own way.
    schedule = found.saved.schedules[0]._replace(crashes=())
    run = under(schedule)
    for index, event in enumerate(_without_saves(found.runs[0].timeline)):
        if (event.kind, event.subject) == (Kind.SIGNAL, CRASH):
            own = _without_saves(run.timeline)
            crash = own[min(index, len(own) - 1)].moment
            schedule = schedule._replace(crashes=(*schedule.crashes, crash))
            run = under(schedule)
    return run


def _without_saves(timeline: Timeline) -> list[Event]:
    return [each for each in timeline if each.kind is not Kind.SAVE]
