"""From runs to rates and paired comparisons. The workflow is the unit throughout."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean
from typing import NamedTuple

from joincheck.experiments import estimates
from joincheck.experiments.estimates import Estimate
from joincheck.experiments.model import Corpus, Workflow
from joincheck.experiments.observations import Measurements, Observation, Result

LATENCY = "latency_ms"
MEASURES = (*Result, LATENCY)
COMPARED = (Result.CORRECT, Result.REFUSED, Result.WRONG, LATENCY)

Scores = Mapping[str, Mapping[str, float]]
"""By workflow and measure: the share of its runs with each result, and their mean latency."""


class Arm(NamedTuple):
    executor: str
    condition: str


@dataclass(frozen=True)
class Summary:
    arm: Arm
    workflows: int
    unsupported: int
    estimates: Mapping[str, Estimate]
    """By measure. One that no workflow has is absent."""


@dataclass(frozen=True)
class Comparison:
    """`arm` minus `baseline`, over the workflows that both ran."""

    arm: Arm
    baseline: Arm
    measure: str
    workflows: int
    difference: Estimate
    higher: int
    lower: int
    p: float
    p_adjusted: float = 1.0


@dataclass(frozen=True)
class Group:
    """Workflows and runs that may be taken together."""

    controls: bool
    faulted: bool
    interference: str | None
    """Set if this is one part of a larger group."""
    size: int
    summaries: list[Summary]
    comparisons: list[Comparison]


def analyse(corpus: Corpus, measured: Sequence[Measurements]) -> list[Group]:
    groups = []
    for faulted, controls in product((False, True)[: 1 + bool(corpus.fault_trials)], (False, True)):
        if not (workflows := [each for each in corpus.workflows if each.is_control == controls]):
            continue
        scores = {
            Arm(each.executor, condition): _scores(each, condition, workflows, faulted)
            for each in measured
            if not each.error
            for condition in corpus.conditions
        }
        for label, names in _parts(workflows).items():
            summaries = [_summary(arm, each, names) for arm, each in scores.items()]
            comparisons = [] if label else _comparisons(scores)
            groups.append(Group(controls, faulted, label, len(names), summaries, comparisons))
    return groups


def _parts(workflows: list[Workflow]) -> dict[str | None, list[str]]:
    """All of them, and then those of each kind of interference."""
    parts: defaultdict[str | None, list[str]] = defaultdict(list)
    for workflow in workflows:
        for label in dict.fromkeys((None, workflow.interference)):
            parts[label].append(workflow.name)
    return parts


def _scores(each: Measurements, condition: str, workflows: list[Workflow], faulted: bool) -> Scores:
    runs = {w.name: each.cells[w.name, condition].stratum(faulted) for w in workflows}
    return {name: score(observations) for name, observations in runs.items() if observations}


def score(runs: Sequence[Observation]) -> dict[str, float]:
    shares = {str(result): fmean(run.result is result for run in runs) for result in Result}
    latencies = [run.latency_ms for run in runs if run.latency_ms is not None]
    return shares | ({LATENCY: fmean(latencies)} if latencies else {})


def _summary(arm: Arm, scores: Scores, names: list[str]) -> Summary:
    ran = [scores[name] for name in names if name in scores]
    found = {}
    for measure in MEASURES:
        if values := [each[measure] for each in ran if measure in each]:
            found[measure] = _latency(values) if measure == LATENCY else estimates.rate(values)
    return Summary(arm, len(ran), len(names) - len(ran), found)


def _latency(values: list[float]) -> Estimate:
    estimate = estimates.mean(values)
    return estimate._replace(low=estimate.low and max(estimate.low, 0.0))


def _comparisons(scores: Mapping[Arm, Scores]) -> list[Comparison]:
    """Of each two arms that differ in one thing. They are corrected as one family."""
    arms = list(scores)
    found = [
        comparison
        for index, arm in enumerate(arms)
        for baseline in arms[:index]
        if arm.executor == baseline.executor or arm.condition == baseline.condition
        for comparison in _compared(arm, baseline, scores)
    ]
    corrected = estimates.adjusted([each.p for each in found])
    return [replace(each, p_adjusted=p) for each, p in zip(found, corrected, strict=True)]


def _compared(arm: Arm, baseline: Arm, scores: Mapping[Arm, Scores]) -> Iterator[Comparison]:
    ours, theirs = scores[arm], scores[baseline]
    pairs = [(ours[name], theirs[name]) for name in ours if name in theirs]
    for measure in COMPARED:
        if gaps := [a[measure] - b[measure] for a, b in pairs if measure in a and measure in b]:
            estimate = estimates.mean if measure == LATENCY else estimates.rate_difference
            higher, lower = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
            p = estimates.sign_test(higher, lower)
            yield Comparison(arm, baseline, measure, len(gaps), estimate(gaps), higher, lower, p)
