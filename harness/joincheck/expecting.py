"""Holds a case's written-out expectation against what the reference does with it."""

from collections import Counter
from collections.abc import Iterator

from joincheck.candidate import Candidate, with_candidate
from joincheck.casefile import CaseFile
from joincheck.errors import InputError
from joincheck.judging.judge import Judge
from joincheck.judging.narrate import narrate
from joincheck.judging.observe import Run
from joincheck.properties.base import show
from joincheck.scheduling.explore import Exploration, Reach
from joincheck.setting import Setting
from joincheck_reference import OrderedReferenceExecutor, Profile, ReferenceExecutor
from joincheck_reference.values import Json, same, thaw

_PARTIAL = ("calls", "steps", "receipt")
"""Of these, only the keys that an expectation names are compared."""


def require_agreement(saved: CaseFile, source: object) -> None:
    for disagreement in disagreements(saved):
        raise InputError(f"{source}: {disagreement}")


def disagreements(saved: CaseFile) -> list[str]:
    if saved.expect is None:
        return []
    is_ordered = saved.expect.get("profile") == Profile.DECLARATION_ORDER
    executor = OrderedReferenceExecutor if is_ordered else ReferenceExecutor
    return with_candidate(executor, lambda candidate: _on(candidate, saved))


def _on(candidate: Candidate, saved: CaseFile) -> list[str]:
    setting = Setting(saved.case, candidate.promises)
    if reason := setting.misfit():
        return [f"expect: the contract says nothing of this case: {reason}"]
    exploration, judge = Exploration(candidate, setting, 0, Reach()), Judge(setting)
    for run in exploration.replay(saved.schedules) if saved.schedules else exploration.runs():
        judge.add(run)
        if found := list(_differences(saved.expect, run)):
            return found
    return [
        f"the reference fails {e.property}: {e.violation.message}" for e in judge.failures.values()
    ]


def _differences(expect: Json, run: Run) -> Iterator[str]:
    seen = observed(run)
    for key, expected in expect.items():
        actual = seen[key]
        if key in _PARTIAL:
            actual = {name: actual.get(name) for name in expected}
        if not same(sorted(expected) if key in ("errors", "late") else expected, actual):
            gives = f"the reference gives {show(actual)} ({narrate(run)})"
            yield f"expect.{key} is {show(expected)}, and {gives}"


def observed(run: Run) -> Json:
    """A run, in the terms of an expectation."""
    history, accounts = run.recorded, thaw(run.accounts or b"{}")
    receipt, calls = accounts.get("receipt", {}), Counter(each.node for each in history.attempts)
    errors = ((e["layer"], e["code"], e["node"]) for e in accounts.get("errors", ()))
    begun = (e for e in receipt.get("steps", ()) if e["lap"] == 1 or e["output_hash"])
    return {
        "profile": run.setting.profile,
        "decision": run.decision,
        "reason": accounts.get("trace", {}).get("reason"),
        "cause": run.cause,
        "state": thaw(run.state or b"null"),
        "errors": sorted({" ".join(filter(None, each)) for each in errors}),
        "calls": {name: calls[name] for name in run.setting.steps},
        "steps": {each["id"]: each["disposition"] for each in begun},
        "boundaries": [each.boundary for each in run.history.releases],
        "late": sorted(each.data["node"] for each in history.noted("record_late")),
        "used": sum(each.data["used"] for each in history.noted("reconcile")),
        "unused": sum(each.data["unused"] for each in history.noted("reconcile")),
        "hold": next((each.data["resolution"] for each in history.noted("close_hold")), None),
        "receipt": receipt,
    }
