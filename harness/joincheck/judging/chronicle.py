"""Turns a run's history into a timeline."""

from collections.abc import Iterator
from typing import NamedTuple

from joincheck.judging.observe import Run
from joincheck.judging.sifting import EXTRAS
from joincheck.running.history import FINAL_BOUNDARY, NEVER, RESTART, Attempt, Fate, History, Note
from joincheck.running.tampering import MARK
from joincheck.setting import Setting
from joincheck.timeline import CRASH, RELEASE, Event, Kind, Timeline
from joincheck_reference import Decision
from joincheck_reference.values import freeze, thaw

_ENDINGS = {
    Fate.SUCCEEDED: Kind.SUCCESS,
    Fate.FAILED: Kind.FAILURE,
    Fate.TIMED_OUT: Kind.TIMEOUT,
    Fate.CANCELLED: Kind.CANCELLATION,
}


class _Entry(NamedTuple):
    """An event that is not yet on the clock."""

    moment: int
    kind: Kind
    subject: str
    attempt: int = 0
    detail: str = ""
    data: bytes | None = None


def timeline_of(run: Run) -> Timeline:
    history = run.recorded
    last = len(history.instant) - 1
    entries = [
        *(_told(each, Kind.SIGNAL) for each in history.signals),
        *(_told(each, Kind.SAVE if each.kind == "save" else Kind.NOTE) for each in history.notes),
        *(entry for each in history.attempts for entry in _attempt(run.setting, history, each)),
        *_decisions(history),
    ]
    if history.crash:  # it took a moment, which the history does not name
        unclaimed = set(range(1, last + 1)) - {each.moment for each in entries}
        entries.append(
            _Entry(max(unclaimed, default=last), Kind.EXCEPTION, "exception", 0, history.crash)
        )
    if history.rewrite:
        what, before, after = history.rewrite
        change = freeze({"before": thaw(before), "after": thaw(after)})
        entries.append(_Entry(last, Kind.REWRITE, "change", 0, what, change))

    def timed(entry: _Entry) -> Event:
        moment = min(entry.moment, last)  # a crash may have struck out the moment of a signal
        return Event(instant=history.instant[moment], ms=history.ms[moment], **entry._asdict())

    return tuple(map(timed, sorted(entries, key=lambda each: each.moment)))


def _told(note: Note, kind: Kind) -> _Entry:
    subject = CRASH if note.kind == RESTART else note.kind
    facts = (f"{k} {v}" for k, v in note.data.items() if isinstance(v, str | int) and k != "value")
    return _Entry(note.moment, kind, subject, detail=", ".join(facts))


def _attempt(setting: Setting, history: History, attempt: Attempt) -> Iterator[_Entry]:
    who = attempt.node, attempt.number
    yield _Entry(attempt.started, Kind.START, *who, data=_inputs(setting, attempt))
    if attempt.ended != NEVER:
        is_cut_off = attempt.ended in history.signalled(RESTART)
        yield _Entry(attempt.ended, Kind.CUT_OFF if is_cut_off else _ENDINGS[attempt.fate], *who)
    if attempt.cancelled not in (NEVER, attempt.ended):
        yield _Entry(attempt.cancelled, Kind.REQUEST, *who)
    if attempt.answered not in (NEVER, attempt.ended):
        yield _Entry(attempt.answered, Kind.LATE, *who)


def _inputs(setting: Setting, attempt: Attempt) -> bytes:
    """Without the executor's own bookkeeping, which the contract ignores."""
    if setting.steps[attempt.node].reads is not None:
        return attempt.inputs
    inputs = thaw(attempt.inputs)
    extra = inputs.keys() - {*setting.state_keys, MARK, *EXTRAS}
    return freeze({k: v for k, v in inputs.items() if k not in extra}) if extra else attempt.inputs


def _decisions(history: History) -> Iterator[_Entry]:
    for each in history.releases:
        boundary = RELEASE if each.boundary == FINAL_BOUNDARY else f"{each.boundary} boundary"
        yield _Entry(each.moment, Kind.RELEASE, boundary, detail=each.key or "", data=each.state)
    if history.result:
        moment, decision, state, cause, accounts = history.result
        # To return is to release, except after a crash: the release may have been lost in it.
        if decision is Decision.RELEASED and not (history.openings() or history.signalled(RESTART)):
            yield _Entry(moment, Kind.RELEASE, RELEASE, data=state)
        result = {"state": thaw(state or b"null"), "cause": cause} | thaw(accounts or b"{}")
        given = {key: value for key, value in result.items() if value is not None}
        yield _Entry(moment, Kind.RETURN, "return", detail=decision.value, data=freeze(given))
