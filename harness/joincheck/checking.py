"""The whole job: run the cases, shrink what failed, and report."""

import warnings
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path

from joincheck.candidate import on_suitable_clock
from joincheck.casefile import load_graph, parse_graph
from joincheck.corpus import load_corpus
from joincheck.defaults import DEFAULT_PATIENCE, DEFAULT_SEED
from joincheck.effort import Effort, Preset, Progress
from joincheck.errors import InputError
from joincheck.expecting import require_agreement
from joincheck.fairness import case_objections
from joincheck.files import StrPath
from joincheck.generation.scripts import plain_case
from joincheck.keeping import Keeper
from joincheck.process import ignore_unstarted_coroutines
from joincheck.report import Interrupted, Report
from joincheck.saved import read_saved
from joincheck.splitting.crews import Alone, Crew, Pooled
from joincheck.splitting.job import Job
from joincheck.splitting.leading import Earlier, Leader
from joincheck.splitting.shards import Shard
from joincheck.targets import Target
from joincheck_reference import Graph
from joincheck_reference.values import Json

MAX_JOBS = 256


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
    jobs: int = 1,
    cluster: str | None = None,
    shard: str | None = None,
    progress: Progress = lambda doing, done, total: None,
) -> Report:
    """Judge an executor on the directed cases and on `cases` generated ones.

    The arguments are those of `joincheck run`. Counterexamples are saved, and those saved earlier
    replayed, only if `save_to` is given. Ctrl-C raises `Interrupted`, which has the report so far.
    """
    effort = Effort.of(preset, cases, orders, time_budget)
    if not patience > 0 or not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"patience must be above 0, and jobs from 1 to {MAX_JOBS}")
    share = None if shard is None else Shard.parse(shard)
    if share and update_baseline:
        raise InputError("one shard cannot update a baseline. `joincheck merge` can")
    keeper = Keeper(save_to, baseline, update_baseline)
    files = load_corpus([corpus] if isinstance(corpus, str | PathLike) else corpus)
    for path, each in files:
        require_agreement(each, path)
    names = (only,) if isinstance(only, str) else tuple(only)
    given = tuple((str(path), each) for path, each in files)
    fixed = None if graph is None else _as_graph(graph)
    job = Job(target, patience, seed, effort, names, directed, given, fixed)
    # What one shard finds must not depend on what another has saved.
    saved, unreadable = read_saved(keeper.folder) if keeper.folder and not share else ([], [])
    recorded = keeper.baseline.cases.values() if keeper.baseline else ()
    earlier: Earlier = [*saved, *((None, each) for each in recorded)]

    def attempt(real_time: bool) -> Report:
        with closing(_crew(replace(job, real_time=real_time), jobs, cluster)) as crew:
            return Leader(job, crew, share, progress).run(earlier)

    with warnings.catch_warnings():
        ignore_unstarted_coroutines()
        report = on_suitable_clock(attempt)
    report = keeper.keep(replace(report, replayed=(*unreadable, *report.replayed)), names)
    if report.interrupted:
        raise Interrupted(report)
    return report


def _crew(job: Job, jobs: int, cluster: str | None) -> Crew:
    if cluster is not None:
        from joincheck.splitting.cluster import Cluster

        return Pooled(job, Cluster(cluster))
    if jobs > 1:
        from joincheck.splitting.processes import Processes

        return Pooled(job, Processes(jobs))
    return Alone(job)


def _as_graph(graph: Graph | dict[str, Json] | StrPath) -> tuple[str, Graph]:
    """With the name that errors should give it."""
    if isinstance(graph, str | PathLike):
        parsed, source = load_graph(Path(graph)), str(graph)
    else:
        source = "graph"
        parsed = parse_graph(graph.to_json() if isinstance(graph, Graph) else graph, source)
    for objection in case_objections(plain_case(parsed)):
        raise InputError(f"{source}: {objection}")
    return source, parsed
