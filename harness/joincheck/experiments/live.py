"""Runs a design with steps that compute their writes from the inputs that they really get."""

from copy import copy
from itertools import islice
from typing import NamedTuple

from joincheck.candidate import Candidate
from joincheck.case import Act, Answer, Schedule
from joincheck.experiments.expressions import ExpressionError
from joincheck.experiments.model import Design, nested, unfoldable
from joincheck.experiments.trials import Trial
from joincheck.judging.observe import Run
from joincheck.scheduling.choosers import all_at_once
from joincheck.setting import Setting
from joincheck_reference.values import Writes, thaw


class Output(NamedTuple):
    writes: Writes
    failure: str | None = None
    is_error: bool = False
    """It could not compute its writes, as opposed to the step declining its inputs."""


class LiveSetting(Setting):
    trial: Trial

    def __init__(self, design: Design, candidate: Candidate) -> None:
        super().__init__(design.case, candidate.promises)
        self._design, self._candidate = design, candidate
        self._outputs: dict[tuple[str, bytes], Output] = {}

    def run(self, trial: Trial) -> Run:
        """Each gate opens as soon as its step is due, so the latencies alone decide the order."""
        setting, setup = copy(self), Schedule((), self.case.graph.max_parallel)
        setting.trial = trial
        return Run(setting, self._candidate.run(setting, all_at_once, setup), setup)

    def answer(self, node: str, number: int, inputs: bytes) -> Answer:
        delay_ms = self.trial.latency_ms(node, number, self._design.steps[node].latency_ms)
        writes, failure, _ = self.output(node, inputs)
        if node == self.trial.fault and number == 1:
            half = dict(islice(writes.items(), (len(writes) + 1) // 2))
            return Answer(half, Act.FAIL, delay_ms)
        return Answer(writes, Act.FAIL if failure else Act.SUCCEED, delay_ms)

    def failures(self, run: Run) -> list[Output]:
        """Of the steps that failed on their inputs before the decision."""
        ended = (each for each in run.history.attempts if each.answered < run.decided)
        return [out for each in ended if (out := self.output(each.node, each.inputs)).failure]

    def output(self, node: str, inputs: bytes) -> Output:
        if (node, inputs) not in self._outputs:
            self._outputs[node, inputs] = self._computed(node, inputs)
        return self._outputs[node, inputs]

    def _computed(self, node: str, inputs: bytes) -> Output:
        step = self._design.steps[node]
        state = thaw(inputs) if self.steps[node].reads is None else nested(thaw(inputs))
        try:
            if step.requires and not step.requires.holds(state):
                return Output({}, f"step {node!r} requires that {step.requires.words}")
            writes = step.output(state)
        except ExpressionError as error:
            return Output({}, f"step {node!r} failed at {error}", is_error=True)
        for objection in unfoldable(self.case.graph, nested(writes)):
            return Output({}, f"step {node!r} failed: {objection}", is_error=True)
        return Output(writes)
