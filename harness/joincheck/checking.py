"""The whole job: run the cases, shrink what failed, and report."""

from collections.abc import Callable, Iterable
from itertools import chain
from os import PathLike
from pathlib import Path

from joincheck.campaign import Campaign
from joincheck.candidate import Candidate, with_candidate
from joincheck.casefile import load_graph, parse_graph
from joincheck.corpus import Planned, load_corpus
from joincheck.counterexamples import Hunt
from joincheck.defaults import DEFAULT_ORDERS, DEFAULT_PATIENCE, DEFAULT_SEED
from joincheck.errors import InputError
from joincheck.evidence import Counterexample
from joincheck.expecting import require_agreement
from joincheck.fairness import case_objections
from joincheck.files import StrPath
from joincheck.generation.scripts import plain_case
from joincheck.report import Report
from joincheck.scheduling.explore import Reach
from joincheck.targets import Target
from joincheck_reference import Graph
from joincheck_reference.admission.shape import with_room
from joincheck_reference.values import Json

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


def check(
    target: Target,
    *,
    cases: int | None = None,
    seed: int = DEFAULT_SEED,
    orders: int = DEFAULT_ORDERS,
    only: Iterable[str] = (),
    graph: Graph | dict[str, Json] | StrPath | None = None,
    corpus: Iterable[StrPath] = (),
    save_to: StrPath | None = None,
    patience: float = DEFAULT_PATIENCE,
    progress: Progress = lambda doing, done, total: None,
) -> Report:
    """Judge an executor on the directed cases and on `cases` generated ones.

    The arguments are those of `joincheck run`. Files are written only if `save_to` is given.
    """
    if (cases or 0) < 0 or orders < 1 or patience <= 0:
        raise InputError("cases must be at least 0, orders at least 1, and patience above 0")
    files = load_corpus([corpus] if isinstance(corpus, str | PathLike) else corpus)
    for path, each in files:
        require_agreement(each, path)
    fixed, source = (None, "") if graph is None else _as_graph(graph)
    names = [only] if isinstance(only, str) else list(only)

    def job(candidate: Candidate) -> Report:
        campaign = Campaign(candidate, seed, Reach(orders, keep_graph=fixed is not None))
        subjects = campaign.subjects(names)
        own = [Planned(campaign.fitting(each.case, path), each.schedules) for path, each in files]
        kept = fixed
        if kept is None:
            campaign.smoke_test()
            first = campaign.directed()
        else:
            # It is given to be run, so it must not be refused for its size alone.
            kept = with_room(kept) if "schema" in candidate.promises.features else kept
            first = [Planned(campaign.fitting(plain_case(kept), source))]
        count = campaign.case_count(cases)
        planned = chain(own, first, campaign.generated(count, kept))
        for done, (setting, schedules) in enumerate(planned):
            if campaign.given_up:
                break
            progress("running cases", done, len(own) + len(first) + count)
            campaign.judge(setting, schedules)
        found = _counterexamples(campaign, [each.id for each in subjects], progress)
        return campaign.report(subjects, found)

    report = with_candidate(target, job, patience)
    return report if save_to is None else report.saved_to(Path(save_to))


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
