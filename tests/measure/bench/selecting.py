"""Finds the named mutants whose result depends on the order, by running them."""

from operator import itemgetter
from random import Random
from typing import NamedTuple

from joincheck_mutants.named import NAMED
from joincheck_reference import ReferenceExecutor
from measure.bench.internals import Harness


class Subject(NamedTuple):
    mutant: type
    harness: Harness
    cases: list
    """What every contender is given, smallest first."""


class FairCases:
    """The directed cases that have several orders, and one correct result.

    On any other, a hash assertion would waste its runs or accuse a correct executor.
    """

    def __init__(self):
        self._by_promises, self._is_fair = {}, {}

    def of(self, promises):
        if promises not in self._by_promises:
            declared = {"features": promises.features, "profile": promises.profile}
            correct = Harness(type("Correct", (ReferenceExecutor,), declared))
            cases = [each for each in correct.directed() if self._suits(correct, each.case)]
            self._by_promises[promises] = cases
        return self._by_promises[promises]

    def _suits(self, correct, case):
        key = correct.promises.profile, repr(case)
        if key not in self._is_fair:
            orders, outcomes = map(set, zip(*correct.results(case), strict=True))
            self._is_fair[key] = len(outcomes) == 1 and len(orders) > 1
        return self._is_fair[key]


def varies(harness, scripted):
    """In two opposite orders, or a random one. All orders of every mutant would take minutes."""
    picks = [itemgetter(0), itemgetter(-1)]
    picks += [Random(0).choice] * (len(scripted.answers) > 2)
    return len({each.outcome for each in harness.results_by(scripted.case, picks)}) > 1


def order_dependent():
    fair = FairCases()
    for mutant in NAMED:
        harness = Harness(mutant)
        cases = fair.of(harness.promises)
        if any(varies(harness, each) for each in cases):
            yield Subject(mutant, harness, cases)
