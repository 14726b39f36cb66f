"""The whole job: run the cases, shrink what failed, and report."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

from joincheck.baseline import Baseline
from joincheck.campaign import Campaign
from joincheck.candidate import Candidate, with_candidate
from joincheck.casefile import CaseFile, load_graph, parse_graph
from joincheck.corpus import load_corpus
from joincheck.counterexamples import Hunt
from joincheck.defaults import DEFAULT_PATIENCE, DEFAULT_SEED
from joincheck.effort import Effort, Preset
from joincheck.errors import InputError
from joincheck.evidence import Counterexample
from joincheck.expecting import require_agreement
from joincheck.fairness import case_objections
from joincheck.files import StrPath
from joincheck.generation.scripts import plain_case
from joincheck.report import Report
from joincheck.saved import replay_saved, revisit
from joincheck.scheduling.explore import Reach
from joincheck.targets import Target
from joincheck_reference import Graph
from joincheck_reference.admission.shape import with_room
from joincheck_reference.values import Json

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""

SHRINKING_SHARE = 0.2
"""Of a time budget, what is left to shrinking once something has failed."""


class NotWritten(InputError):
    """The run is done, but a case or the baseline could not be saved."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message, report)
        self.report = report

    def __str__(self) -> str:
        return str(self.args[0])


def check(
    target: Target,
    *,
    preset: str = Preset.DEFAULT,
    cases: int | None = None,
    orders: int | None = None,
    time_budget: float | None = None,
    seed: int = DEFAULT_SEED,
    directed: bool = True,
    only: Iterable[str] = (),
    graph: Graph | dict[str, Json] | StrPath | None = None,
    corpus: Iterable[StrPath] = (),
    save_to: StrPath | None = None,
    baseline: StrPath | None = None,
    update_baseline: bool = False,
    patience: float = DEFAULT_PATIENCE,
    progress: Progress = lambda doing, done, total: None,
) -> Report:
    """Judge an executor on the directed cases and on `cases` generated ones.

    The arguments are those of `joincheck run`. Counterexamples are saved, and those saved earlier
    replayed, only if `save_to` is given.
    """
    effort = Effort.of(preset, cases, orders, time_budget)
    if not patience > 0:
        raise InputError("patience must be above 0")
    if update_baseline and baseline is None:
        raise InputError("there is no baseline to update. Name its file, as with --baseline")
    recorded = None if baseline is None else Baseline.read(Path(baseline), update_baseline)
    files = load_corpus([corpus] if isinstance(corpus, str | PathLike) else corpus)
    for path, each in files:
        require_agreement(each, path)
    fixed, source = (None, "") if graph is None else _as_graph(graph)
    names = [only] if isinstance(only, str) else list(only)
    reach = Reach(effort.orders, keep_graph=fixed is not None, until=effort.until)

    def job(candidate: Candidate) -> Report:
        campaign = Campaign(candidate, seed, reach)
        subjects = campaign.subjects(names)
        listed = [campaign.fitting(each, path) for path, each in files]
        kept = fixed
        if kept is None:
            campaign.smoke_test()
            listed += campaign.directed() if directed else []
        else:
            # It is given to be run, so it must not be refused for its size alone.
            kept = with_room(kept) if "schema" in candidate.promises.features else kept
            listed.append(campaign.fitting(CaseFile(plain_case(kept)), source))
        replayed = () if save_to is None else tuple(replay_saved(campaign, Path(save_to), kept))
        for each in recorded.cases.values() if recorded else ():
            revisit(campaign, each, kept)
        count = effort.case_count(candidate.transport.default_cases)
        total = len(listed) + count
        for planned in chain(listed, campaign.generated(count, kept)):
            spare = SHRINKING_SHARE * (time_budget or 0) * campaign.tally.has_failures
            if campaign.given_up or reach.is_out_of_time(spare):
                break
            progress("running cases", campaign.tally.cases, total)
            campaign.judge(*planned)
        found = _counterexamples(campaign, [each.id for each in subjects], progress)
        report = campaign.report(subjects, found)
        is_cut = reach.is_out_of_time() or (report.complete and report.cases < total)
        return replace(report, planned=total, out_of_time=is_cut, replayed=replayed)

    report = with_candidate(target, job, patience)
    if recorded:
        report = replace(report, standing=recorded.standing(report, names))
    try:
        if save_to is not None:
            report = report.saved_to(Path(save_to))
        if recorded and update_baseline and not report.mishaps:
            report = replace(report, standing=recorded.update(report, names))
    except InputError as error:
        raise NotWritten(str(error), report) from None
    return report


def _counterexamples(
    campaign: Campaign, names: list[str], progress: Progress
) -> dict[str, Counterexample]:
    sightings = campaign.tally.root_causes()
    wanted = [name for name in names if name in sightings]
    found = {}
    for done, name in enumerate(wanted):
        progress(f"shrinking {name}", done, len(wanted))
        hunt = Hunt(campaign.candidate, campaign.reach, sightings[name], set(sightings))
        found[name] = hunt.counterexample()
    return found


def _as_graph(graph: Graph | dict[str, Json] | StrPath) -> tuple[Graph, str]:
    """With the name that errors should give it."""
    if isinstance(graph, str | PathLike):
        parsed, source = load_graph(Path(graph)), str(graph)
    else:
        source = "graph"
        parsed = parse_graph(graph.to_json() if isinstance(graph, Graph) else graph, source)
    for objection in case_objections(plain_case(parsed)):
        raise InputError(f"{source}: {objection}")
    return parsed, source
