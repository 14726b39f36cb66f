"""A trial is what chance decides in a run: how long each step takes, and which one fails.

Each draw has a seed of its own, made of names. So every condition and executor meets the same
trial, and adding a step or a workflow changes no other draw.
"""

import json
from dataclasses import dataclass, replace
from random import Random

from joincheck.experiments.model import Corpus, Workflow

SPREAD = 0.5
"""The standard deviation of a latency's logarithm."""
MOST_TIMES_USUAL = 4


@dataclass(frozen=True)
class Trial:
    seed: int
    workflow: str
    number: int
    fault: str | None = None
    """The step whose first attempt fails."""

    def latency_ms(self, step: str, attempt: int, usual_ms: int) -> int:
        factor = self.random("latency", step, attempt).lognormvariate(0, SPREAD)
        return max(1, round(usual_ms * min(factor, MOST_TIMES_USUAL)))

    def random(self, *purpose: str | int) -> Random:
        return Random(json.dumps([self.seed, self.workflow, self.number, *purpose]))


def trials_of(corpus: Corpus, workflow: Workflow, seed: int) -> list[Trial]:
    def numbered(count: int) -> list[Trial]:
        return [Trial(seed, workflow.name, number) for number in range(1, count + 1)]

    # Only steps that every condition has can fail. They take turns, in a random order.
    steps = sorted(workflow.plain.steps)
    Trial(seed, workflow.name, 0).random("fault").shuffle(steps)
    faulty = [replace(t, fault=steps[t.number % len(steps)]) for t in numbered(corpus.fault_trials)]
    return numbered(corpus.trials) + faulty
