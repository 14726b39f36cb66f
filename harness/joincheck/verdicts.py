"""From a tally to a verdict on each property."""

from collections.abc import Iterable, Mapping

from joincheck.errors import InputError, suggestion
from joincheck.evidence import Counterexample
from joincheck.identity import Identity
from joincheck.properties import PROPERTIES
from joincheck.properties.base import Property
from joincheck.report import PropertyResult, Report, Verdict
from joincheck.setting import Promises
from joincheck.tally import Tally
from joincheck_reference import Profile


def subjects(profile: Profile, only: Iterable[str] = ()) -> list[Property]:
    known = {name: each for name, each in PROPERTIES.items() if each.belongs_to(profile)}
    names = set(only)
    for name in sorted(names - known.keys()):
        raise InputError(f"{profile} has no property {name!r}.{suggestion(name, known)}")
    return [each for name, each in known.items() if name in names or not names]


def counterexamples(tally: Tally, wanted: Iterable[Property]) -> dict[str, Counterexample]:
    causes = tally.root_causes()
    return {e.id: causes[e.id].counterexample(set(causes)) for e in wanted if e.id in causes}


def report(
    executor: Identity,
    seed: int,
    tally: Tally,
    wanted: Iterable[Property],
    found: Mapping[str, Counterexample],
) -> Report:
    promises = executor.promises
    return Report(
        invocation=executor.invocation,
        executor_version=executor.version,
        transport=executor.transport,
        features=promises.features,
        profile=promises.profile,
        seed=seed,
        cases=tally.cases,
        runs=tally.runs,
        unjudged_runs=tally.unjudged,
        properties={e.id: _result(tally, promises, e, found.get(e.id)) for e in wanted},
        other_failures=tuple(name for name in tally.root_causes() if name not in found),
        mishaps=tuple(tally.mishaps),
        complete=not tally.given_up,
        planned=tally.cases,
    )


def why_unsupported(tally: Tally, promises: Promises, subject: Property) -> str | None:
    if not subject.belongs_to(promises.profile):
        return f"the profile {promises.profile} does not have it"
    is_blind = subject.needs_stopped_state and tally.stopped_states == {False}
    reason = subject.why_unsupported(promises)
    return reason or ("stopped runs return no state" if is_blind else None)


def _result(
    tally: Tally, promises: Promises, subject: Property, counterexample: Counterexample | None
) -> PropertyResult:
    counts = tally.exercised[subject.id], tally.exhausted[subject.id]
    if counterexample:  # which may be a saved case, and uncounted
        return PropertyResult(Verdict.FAIL, counts[0] or 1, counts[1], None, counterexample)
    if reason := why_unsupported(tally, promises, subject):
        return PropertyResult(Verdict.UNSUPPORTED, reason=reason)
    if reason := _doubt(tally, subject):
        return PropertyResult(Verdict.INCONCLUSIVE, *counts, reason=reason)
    return PropertyResult(Verdict.PASS, *counts)


def _doubt(tally: Tally, subject: Property) -> str | None:
    if tally.unjudged and subject.needs_every_run:
        return f"{tally.unjudged} of the runs stayed busy or undecided, or were lost"
    if subject.id in tally.doubted:
        return "it failed in real time, but not again with wider margins"
    own = (each for each in tally.unexplained(subject.id, set()) if not each.borrowed)
    masks = {name for each in own for name in each.unless} if subject.feature else set()
    if masks and (failed := masks & tally.root_causes().keys()):
        return f"it broke, but the failure of {min(failed)} may be why"
    return None if tally.exercised[subject.id] else "no case reached the situation"
