"""Runs every workflow, condition and trial of a corpus on one executor."""

from joincheck.candidate import Candidate, with_candidate
from joincheck.counterexamples import summary_of
from joincheck.errors import Mishap
from joincheck.experiments.live import LiveSetting
from joincheck.experiments.model import Corpus, Workflow
from joincheck.experiments.observations import Cell, Measurements, Observation, Result
from joincheck.experiments.trials import Trial, trials_of
from joincheck.judging.observe import Run
from joincheck.running.history import Finish
from joincheck.tally import MAX_MISHAPS
from joincheck.targets import Target
from joincheck_reference.values import thaw

_GIVEN_UP = f"not run, as {MAX_MISHAPS} runs had been lost"


def measure(target: Target, corpus: Corpus, seed: int, patience: float) -> Measurements:
    return with_candidate(target, lambda each: _Bench(each).measure(corpus, seed), patience)


class _Bench:
    def __init__(self, candidate: Candidate) -> None:
        self._candidate = candidate
        self._lost = 0

    def measure(self, corpus: Corpus, seed: int) -> Measurements:
        candidate, cells = self._candidate, {}
        for workflow in corpus.workflows:
            trials = trials_of(corpus, workflow, seed)
            for condition in corpus.conditions:
                cells[workflow.name, condition] = self._cell(workflow, condition, trials)
        transport = candidate.transport
        transport.vouch()
        return Measurements(
            candidate.name,
            candidate.identity.invocation,
            cells,
            transport.version,
            not transport.exact,
        )

    def _cell(self, workflow: Workflow, condition: str, trials: list[Trial]) -> Cell:
        setting = LiveSetting(workflow.under(condition), self._candidate)
        cell, shown = Cell(unsupported=setting.misfit()), set()
        for trial in () if cell.unsupported else trials:
            run = self._run(setting, trial)
            if isinstance(run, str):
                cell.observations.append(Observation(trial, Result.BROKEN, detail=run))
                continue
            result, detail = _judged(workflow, setting, run)
            is_timed = result is not Result.BROKEN and self._candidate.transport.exact
            latency_ms = round(run.history.ms[run.decided], 3) if is_timed else None
            summary = None if (result, trial.fault is None) in shown else summary_of(run)
            shown.add((result, trial.fault is None))
            cell.observations.append(Observation(trial, result, latency_ms, detail, summary))
            for _, failure, is_error in setting.failures(run):
                if failure and is_error and failure not in cell.expression_errors:
                    cell.expression_errors.append(failure)
        return cell

    def _run(self, setting: LiveSetting, trial: Trial) -> Run | str:
        """The run, or why there is none."""
        if self._lost >= MAX_MISHAPS:
            return _GIVEN_UP
        try:
            return setting.run(trial)
        except Mishap as mishap:
            self._lost += 1
            return f"lost: {mishap.args[0]}"


def _judged(workflow: Workflow, setting: LiveSetting, run: Run) -> tuple[Result, str]:
    history = run.history
    if history.crash:
        return Result.BROKEN, f"crashed: {history.crash}"
    if run.decision is None or history.finish in (Finish.RUNAWAY, Finish.RESTLESS):
        return Result.BROKEN, f"hung: {history.finish.value}"
    if not run.released:
        failures = [each.failure for each in setting.failures(run) if each.failure]
        return Result.REFUSED, ": ".join([run.decision, *failures[:1]])
    objection = workflow.objection(thaw(run.state or b"{}"))
    return (Result.WRONG, objection) if objection else (Result.CORRECT, "")
