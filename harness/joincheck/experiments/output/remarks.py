"""What the rates leave unsaid: executors that broke, workflows that were left out, failed steps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from joincheck.experiments.observations import Result
from joincheck.experiments.study import Site, Study
from joincheck.reports.text import count

MAX_OF_A_SORT = 10


def remarks(study: Study) -> Iterator[str]:
    for each in study.measured:
        if each.error:
            yield f"{each.executor} could not be run: {' '.join(each.error.split())}"
        elif each.in_real_time:
            yield f"{each.executor} ran in real time, so its latency is not measured."
    sites = list(study.sites())
    broken = (
        (site, run.detail)
        for site in sites
        for run in site.cell.observations
        if run.result is Result.BROKEN
    )
    yield from _tallied("broke in {}", "run", broken)
    unsupported = ((site, site.cell.unsupported) for site in sites if site.cell.unsupported)
    yield from _tallied("does not support {}", "variant", unsupported)
    errors = ((site, error) for site in sites for error in site.cell.expression_errors)
    yield from _tallied("saw a step go wrong in {}", "variant", errors)


def _tallied(verb: str, noun: str, events: Iterable[tuple[Site, str]]) -> Iterator[str]:
    """One sentence for each executor and cause."""
    places: defaultdict[tuple[str, str], list[Site]] = defaultdict(list)
    for site, cause in events:
        places[site.measurements.executor, cause].append(site)
    for (executor, cause), sites in islice(places.items(), MAX_OF_A_SORT):
        first = f"{sites[0].workflow.name} under {sites[0].condition}"
        yield f"{executor} {verb.format(count(len(sites), noun))}, first {first}: {cause}"
    if len(places) > MAX_OF_A_SORT:
        yield f"And {len(places) - MAX_OF_A_SORT:,} more of this sort, which --json lists."
