"""Intervals and tests. Every argument holds one number for each workflow."""

from collections.abc import Sequence
from functools import cache
from math import fsum, sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from scipy import stats

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


def rate(shares: Sequence[float]) -> Estimate:
    return Estimate(fmean(shares), *_clopper_pearson(fsum(shares), len(shares), CONFIDENCE))


def rate_difference(differences: Sequence[float]) -> Estimate:
    """Gains and losses are each a rate. Their intervals hold together by Bonferroni's bound."""
    n, confidence = len(differences), (1 + CONFIDENCE) / 2
    least_gain, most_gain = _clopper_pearson(fsum(d for d in differences if d > 0), n, confidence)
    least_loss, most_loss = _clopper_pearson(-fsum(d for d in differences if d < 0), n, confidence)
    return Estimate(fmean(differences), least_gain - most_loss, most_gain - least_loss)


@cache
def _clopper_pearson(successes: float, n: int, confidence: float) -> tuple[float, float]:
    """A workflow's share counts as a fraction of one success.

    No share varies more than one that is always 0 or 1, so the interval errs on the wide side.
    """
    tail, failures = (1 - confidence) / 2, n - successes
    low = stats.beta.ppf(tail, successes, failures + 1) if successes > 0 else 0
    high = stats.beta.isf(tail, successes + 1, failures) if failures > 0 else 1
    return float(low), float(high)


def mean(values: Sequence[float]) -> Estimate:
    """With Student's interval, which one value does not have."""
    centre, n = fmean(values), len(values)
    if n < 2:
        return Estimate(centre, None, None)
    margin = float(stats.t.isf((1 - CONFIDENCE) / 2, n - 1)) * stdev(values) / sqrt(n)
    return Estimate(centre, centre - margin, centre + margin)


@cache
def sign_test(higher: int, lower: int) -> float:
    """Exact and two-sided. On shares that are 0 or 1, it is McNemar's exact test."""
    return float(stats.binomtest(higher, higher + lower).pvalue) if higher or lower else 1.0


def adjusted(p_values: Sequence[float]) -> list[float]:
    """Benjamini-Yekutieli, which holds however the tests depend on each other."""
    return (
        list(map(float, stats.false_discovery_control(p_values, method="by"))) if p_values else []
    )
