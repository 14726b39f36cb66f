"""The figures and sentences about a set of mutants that the terminal and the page share."""

from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from joincheck_mutants import MutantSet
from joincheck_mutants.scorecard import SetScore
from joincheck_mutants.trial import Kill


class Killer(NamedTuple):
    property: str
    kills: int
    median_cases: float
    median_seconds: float


def title(name: MutantSet) -> str:
    return f"{name} (model-written)" if name is MutantSet.INDEPENDENT else name


def totals(score: SetScore) -> str:
    kills, unexplained = score.kills, len(score.unexplained)
    ways = ", ".join(f"{kills[kill]} by {kill}" for kill in Kill)
    counts = {"equivalent": len(score.survivors) - unexplained, "survived": unexplained}
    rest = "".join(f"; {number} {what}" for what, number in counts.items() if number)
    return f"{kills.total()} of {len(score.entries)} killed, {score.score:.1%} ({ways}){rest}"


def killers(score: SetScore) -> Iterator[Killer]:
    """The properties that failed on killed mutants, busiest first."""
    killed = [each.result for each in score.entries if each.result.kill is Kill.PROPERTY]
    for name, kills in Counter(name for each in killed for name in each.properties).most_common():
        own = [each for each in killed if name in each.properties]
        yield Killer(name, kills, median(e.cases for e in own), median(e.seconds for e in own))
