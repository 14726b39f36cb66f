"""Runs each set of mutants, after its unmutated control has passed."""

import inspect
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import joincheck_reference
from joincheck.corpus import directed_cases, directed_settings
from joincheck.effort import Progress
from joincheck.errors import InputError
from joincheck.setting import Promises
from joincheck.targets import invocation
from joincheck_mutants import MutantSet, independent
from joincheck_mutants.named import NAMED
from joincheck_mutants.patching import Patch, label, unchanged_code
from joincheck_mutants.pool import run_trials
from joincheck_mutants.scorecard import Entry, Scorecard, SetScore
from joincheck_mutants.source import mutants_of, python_files
from joincheck_mutants.trial import MATRIX_CASES, Effort, Result, Trial
from joincheck_reference import Profile

_REFERENCES = (joincheck_reference.ReferenceExecutor, joincheck_reference.OrderedReferenceExecutor)

CONTROL_PATIENCE = 120.0
MIN_PATIENCE = 10.0
"""Seconds that one case may take. A mutant gets this, or as long as its control's whole run."""


def score_harness(sets: Sequence[MutantSet], effort: Effort, progress: Progress) -> Scorecard:
    return Scorecard(effort, {name: _SETS[name](effort, progress) for name in dict.fromkeys(sets)})


def score_source(
    target: str, paths: Iterable[Path], effort: Effort, progress: Progress
) -> Scorecard:
    entries = _mutate_source([target], python_files(paths), effort, progress)
    return Scorecard(effort, {MutantSet.MUTMUT: SetScore(entries)}, target)


def _named(effort: Effort, progress: Progress) -> SetScore:
    return _score_classes(_REFERENCES, NAMED, effort, progress, own_property_only=True)


def _independent(effort: Effort, progress: Progress) -> SetScore:
    return _score_classes([independent.Control], independent.FAULTY, effort, progress, False)


def _mutmut(effort: Effort, progress: Progress) -> SetScore:
    sources = python_files([Path(joincheck_reference.__file__).parent])
    _prepare(_REFERENCES)
    everything = _mutate_source(["reference", "reference-ordered"], sources, effort, progress)
    called = [each for each in everything if each.result.detail != _NEVER_CALLED]
    listing = tomllib.loads((files("joincheck_mutants") / "equivalents.toml").read_text("utf-8"))
    reasons = {name: each["reason"] for each in listing["equivalent"] for name in each["mutants"]}
    return explained(called, reasons, len(everything) - len(called))


def explained(entries: list[Entry], reasons: dict[str, str], not_called: int = 0) -> SetScore:
    alive = {each.name for each in entries if not each.result.kill}
    entries = [replace(each, equivalent=reasons.get(each.name)) for each in entries]
    return SetScore(entries, tuple(name for name in reasons if name not in alive), not_called)


_NEVER_CALLED = "no case calls this function"
_SETS: dict[MutantSet, Callable[[Effort, Progress], SetScore]] = {
    MutantSet.NAMED: _named,
    MutantSet.MUTMUT: _mutmut,
    MutantSet.INDEPENDENT: _independent,
}


def _score_classes(
    controls: Sequence[Any],
    mutants: Sequence[Any],
    effort: Effort,
    progress: Progress,
    own_property_only: bool,
) -> SetScore:
    _prepare([*controls, *mutants])
    _pass_controls([Trial(invocation(each)[0], effort) for each in controls], progress)
    breaks = [vars(each)["breaks"] for each in mutants]
    trials = [
        Trial(invocation(each)[0], effort, None, own if own_property_only else None, MATRIX_CASES)
        for each, own in zip(mutants, breaks, strict=True)
    ]
    results = _run(trials, MIN_PATIENCE, "running mutants", progress)
    return SetScore(
        [
            Entry(each.__name__, result, "" if result.kill else inspect.getsource(each), own)
            for each, result, own in zip(mutants, results, breaks, strict=True)
        ]
    )


def _prepare(executors: Iterable[Any]) -> None:
    """Once here, instead of once in every child."""
    for each in executors:
        directed_settings(Promises(frozenset(each.features), Profile(each.profile)))


def _mutate_source(
    targets: Sequence[str], sources: frozenset[Path], effort: Effort, progress: Progress
) -> list[Entry]:
    """What survives as the first target is tried as each other, on the directed cases."""
    target, *others = targets
    directed_cases()  # once here, instead of once in every child
    [control] = _pass_controls(
        [Trial(target, effort, Patch(sources), record_coverage=True)], progress
    )
    coverage = control.coverage
    assert coverage is not None
    loaded = {file for file, _ in coverage.called}
    files_used = [file for file in sorted(sources) if label(file) in loaded]
    for file in files_used:
        unchanged_code(file)  # once here, like the cases
    mutants = [each for file in files_used for each in mutants_of(file)]
    live = [each for each in mutants if (label(each.file), each.function) in coverage.called]
    if not live:
        raise InputError(f"{target} calls no function in the source given, so none can be mutated")
    trials = [
        Trial(
            target,
            effort,
            Patch(sources, each.file, each.source),
            first=coverage.best_first(label(each.file), each.line),
        )
        for each in live
    ]
    patience = max(MIN_PATIENCE, control.seconds)
    results = dict(zip(live, _run(trials, patience, "running mutants", progress), strict=True))
    for other in others:
        again = Trial(other, effort._replace(cases=0))
        _pass_controls([again], progress)
        alive = [each for each in live if not results[each].kill]
        trials = [again._replace(patch=Patch(sources, each.file, each.source)) for each in alive]
        results.update(
            zip(
                alive,
                _run(trials, patience, f"running survivors as {other}", progress),
                strict=True,
            )
        )
    return [
        Entry(each.name, results.get(each, Result(detail=_NEVER_CALLED)), each.diff)
        for each in mutants
    ]


def _pass_controls(trials: list[Trial], progress: Progress) -> list[Result]:
    results = _run(trials, CONTROL_PATIENCE, "checking the control", progress)
    for trial, result in zip(trials, results, strict=True):
        if result.properties:
            raise InputError(
                f"{trial.target} fails {', '.join(result.properties)} unmutated, so no kill would "
                "mean anything. Fix that, or name properties that it passes with --only."
            )
        if result.kill:
            raise InputError(f"{trial.target} cannot be judged unmutated: {result.detail}")
    return results


def _run(trials: list[Trial], patience: float, doing: str, progress: Progress) -> list[Result]:
    results: dict[int, Result] = {}
    progress(doing, 0, len(trials))
    for number, result in run_trials(trials, patience):
        results[number] = result
        progress(doing, len(results), len(trials))
    return [results[number] for number in range(len(trials))]
