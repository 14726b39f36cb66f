"""Events in words, and the point at which two runs' events first differ."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from joincheck.timeline import RELEASE, Event, Kind, Timeline
from joincheck_reference.values import same, thaw

Beat = list[Event]
"""One event, or several whose order among themselves means nothing."""

MAX_TOLD = 3

_UNORDERED = {Kind.START, Kind.CANCELLATION, Kind.CUT_OFF, Kind.REQUEST}
_PHRASES = {
    Kind.START: "{who} starts",
    Kind.SUCCESS: "{who} succeeds",
    Kind.FAILURE: "{who} fails",
    Kind.TIMEOUT: "{who} times out",
    Kind.CANCELLATION: "{who} is cancelled",
    Kind.CUT_OFF: "{who} is cut off",
    Kind.REQUEST: "{who} is told to stop",
    Kind.LATE: "{who} answers late",
    Kind.RELEASE: "the {who} opens",
    Kind.RETURN: "the run returns {detail}",
    Kind.EXCEPTION: "an exception escapes: {detail}",
    Kind.REWRITE: "{detail} is found changed",
}
_UNLIKE = {
    Kind.START: "with other inputs",
    Kind.RELEASE: "with other values",
    Kind.RETURN: "with other contents",
    Kind.REWRITE: "in another way",
}


def told(event: Event) -> str:
    if (event.kind, event.subject) == (Kind.RELEASE, RELEASE):
        return "the state is released"
    who = event.subject + (f"#{event.attempt}" if event.attempt > 1 else "")
    phrase = _PHRASES.get(event.kind, "{who} ({detail})" if event.detail else "{who}")
    return phrase.format(who=who, detail=event.detail)


def beats_of(timeline: Timeline) -> list[Beat]:
    """Without saves, which each executor makes in its own way."""

    def occasion(event: Event) -> object:
        return (event.instant, event.kind) if event.kind in _UNORDERED else event

    groups = groupby((each for each in timeline if each.kind is not Kind.SAVE), occasion)
    return [sorted(group, key=lambda each: (each.subject, each.attempt)) for _, group in groups]


def first_difference(left: Sequence[Beat], right: Sequence[Beat]) -> int | None:
    """The number of a beat. Times count only where nothing else differs."""
    pairs: list[tuple[Beat, Beat]] = list(zip_longest(left, right, fillvalue=[]))
    for number, (one, other) in enumerate(pairs):
        if len(one) != len(other) or not all(map(_alike, one, other)):
            return number
    return next((n for n, (a, b) in enumerate(pairs) if round(a[0].ms) != round(b[0].ms)), None)


def told_apart(beat: Beat, other: Beat) -> str:
    """What happens in a beat, beginning with what does not in the other run's."""
    if not beat:
        return "nothing more happens"
    twins = {told(each): each for each in other}
    own = [words for words in map(told, beat) if words not in twins]
    pairs = [(each, twins[told(each)]) for each in beat if told(each) in twins]
    unlike = [f"{told(a)}, {_UNLIKE[a.kind]}" for a, b in pairs if not _alike(a, b)]
    phrases = own + unlike + [told(a) for a, b in pairs if _alike(a, b)]
    if len(phrases) > MAX_TOLD + 1:
        phrases[MAX_TOLD:] = [f"and {len(phrases) - MAX_TOLD} more"]
    return "; ".join(phrases) + (f", at {beat[0].ms:,.0f} ms" if round(beat[0].ms) else "")


def _alike(one: Event, other: Event) -> bool:
    if (one.kind, told(one)) != (other.kind, told(other)):
        return False
    if one.data == other.data:
        return True
    left, right = thaw(one.data or b"{}"), thaw(other.data or b"{}")
    # A result may leave out its state and its cause.
    keys = left.keys() & right.keys() if one.kind is Kind.RETURN else left.keys() | right.keys()
    return all(key in left and key in right and same(left[key], right[key]) for key in keys)
