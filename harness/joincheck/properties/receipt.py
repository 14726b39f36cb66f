from collections.abc import Hashable, Iterable

from joincheck.judging import accounts
from joincheck.judging.outcome import Outcome
from joincheck.properties.base import Finding, Property, Violation, show
from joincheck.setting import Promises
from joincheck_reference import Decision, Profile, interpreter, receipts
from joincheck_reference.values import Json, freeze, same


class AboutReceipts(Property):
    """The account of a run that went wrong in any other way says nothing more."""

    needs = frozenset({"receipt"})
    needs_idle_points = True

    def yields_to(self, broken: set[str]) -> bool:
        return bool(broken)


class CancelAccounting(AboutReceipts):
    id = "cancel-accounting"
    rule = "the receipt of a cancelled run tells completed, in-flight and never-started work apart"
    reason = "Each needs another clean-up."
    fix = (
        "Note when each step's call begins, so that a cancelled task can be told from one that "
        "never started."
    )

    def why_unsupported(self, promises: Promises) -> str | None:
        return None if {"cancel", "receipt"} <= promises.features else "needs cancel and receipt"

    def on_outcome(self, outcome: Outcome) -> Finding:
        if outcome.decision is not Decision.CANCELLED or not accounts.is_well_formed(outcome):
            return False
        if wrong := accounts.misstatement(outcome):
            return Violation(f"after a cancellation, the receipt {wrong}", frozenset({"receipt"}))
        return len({each["disposition"] for each in accounts.entries(outcome).values()}) > 1


class Receipt(AboutReceipts):
    id = "receipt"
    rule = "the receipt agrees with what the harness saw"
    reason = "It is what an audit reads."
    fix = (
        "Build the receipt from the same record of endings that the decision is made from, at the "
        "moment of the decision."
    )

    def on_outcome(self, outcome: Outcome) -> Finding:
        refused = outcome.decision is Decision.INVALID and not outcome.run.activations
        if refused or outcome.run.history.result is None:
            return False
        for error in accounts.ACCOUNTS_SCHEMA.errors(outcome.accounts):
            return Violation(f"the receipt or the trace is malformed: {error}")
        receipt = outcome.accounts["receipt"]
        wrong = (
            accounts.misstatement(outcome)
            or _wrong_steps(outcome, receipt["steps"])
            or _wrong_conflicts(outcome, receipt["conflicts"])
            or difference(receipt, _summary(outcome))
        )
        return Violation(f"the receipt {wrong}") if wrong else True


class StableReceipt(AboutReceipts):
    id = "stable-receipt"
    rule = "runs whose nodes end alike have the same receipt and trace, but for the execution's id"
    reason = "Two receipts for one outcome cannot be compared."
    fix = (
        "List steps and conflicts in canonical order, and keep times and counters out of the "
        "compared fields."
    )

    def must_agree(self, outcome: Outcome) -> Iterable[tuple[str, Hashable]]:
        # How far a detached node has got is a matter of timing, and may truthfully differ.
        exact = outcome.released or not outcome.blurred
        if exact and not outcome.run.setting.has_detached and accounts.is_well_formed(outcome):
            for name, schema in accounts.ACCOUNTS_SCHEMA.document["properties"].items():
                yield f"the {name}", freeze([outcome.accounts[name][k] for k in schema["required"]])


def difference(given: Json, expected: Json) -> str | None:
    for key, value in expected.items():
        if not same(given[key], value):
            return f"gives {key} as {show(given[key])}, and should say {show(value)}"
    return None


def _summary(outcome: Outcome) -> Json:
    return receipts.summary(outcome.plan, outcome.profile, outcome.decision, outcome.state or {})


def _wrong_steps(outcome: Outcome, steps: list[Json]) -> str | None:
    given, endings = accounts.entries(outcome), accounts.claimed_endings(outcome)
    if len(given) < len(steps):
        return "has a step twice, or one that is not in the graph"
    for name, entry in given.items():
        expected = receipts.step_entry(outcome.plan.nodes[name], endings, ())
        if wrong := difference(entry, {key: expected[key] for key in ("writes", "output_hash")}):
            return f"for {name} {wrong}"
    return None


def _wrong_conflicts(outcome: Outcome, conflicts: list[Json]) -> str | None:
    plan, profile = outcome.plan, outcome.profile
    given = [{key: each[key] for key in ("steps", "kind", "winner")} for each in conflicts]
    listed = set(map(freeze, given))
    realised = interpreter.realised_conflicts(plan, accounts.claimed_endings(outcome))
    for entry in (receipts.conflict_entry(plan, profile, pair) for pair in realised):
        if freeze(entry) not in listed:
            return f"lacks the conflict {show(entry)}"
    # A winner is named only where both writes were there to merge.
    merged = profile is Profile.DECLARATION_ORDER and outcome.released
    pairs = realised if merged else plan.conflicts
    possible = {freeze(receipts.conflict_entry(plan, profile, pair)) for pair in pairs}
    for entry in given:
        if freeze(entry) not in possible:
            return f"has the conflict {show(entry)}, and the run had no such one"
    if outcome.decision is Decision.CONFLICT and not given:
        return "names no conflict, although the run was refused for one"
    return None
