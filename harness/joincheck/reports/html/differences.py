"""The data of two runs, path by path: what came out, what went in, and what changed later."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from joincheck.evidence import RunSummary
from joincheck.timeline import Event, Kind
from joincheck_reference.paths import ABSENT
from joincheck_reference.values import Json, same, thaw

MAX_ROWS = 24
MAX_ROWS_WITH_EQUALS = 10
"""In a longer table, rows that are the same on both sides are only counted."""

MAX_STEPS = 3
MAX_VALUE = 2000


class Row(NamedTuple):
    path: str
    left: str | None
    right: str | None
    """`None` where there is no value."""
    differs: bool


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: list[Row]
    equal: int
    further: int
    """How many equal rows, and how many differing ones, are left out."""


def differences(left: RunSummary, right: RunSummary, titles: Sequence[str]) -> Iterator[Table]:
    for run, title in zip((left, right), titles, strict=True):
        yield from _later_changes(run, title)
    yield _result(left, right, titles)
    yield from _inputs(left, right, titles)
    one, other = (next(iter(_data(run, Kind.RETURN)), {}) for run in (left, right))
    for key in ("errors", "receipt", "trace"):
        rows = list(_rows(one.get(key, ABSENT), other.get(key, ABSENT), key, into_lists=True))
        if any(row.differs for row in rows):
            yield _table(f"The {key}", titles, rows)


def _result(left: RunSummary, right: RunSummary, titles: Sequence[str]) -> Table:
    def row(name: str, one: str | None, other: str | None) -> list[Row]:
        return [Row(name, one, other, one != other)] if one or other else []

    states = [ABSENT if run.state is None else run.state for run in (left, right)]
    table = _table("The result", titles, list(_rows(states[0], states[1], "state")))
    decision = row("decision", left.decision, right.decision)
    cause = row("cause", left.cause, right.cause)
    hashes = row("hash", *(run.hash and f"{run.hash[:12]}…" for run in (left, right)))
    return table._replace(rows=[*decision, *cause, *table.rows, *hashes])


def _inputs(left: RunSummary, right: RunSummary, titles: Sequence[str]) -> Iterator[Table]:
    theirs = {(each.subject, each.attempt): each.data for each in _events(right, Kind.START)}
    shown = 0
    for start in _events(left, Kind.START):
        other = theirs.get((start.subject, start.attempt), start.data)
        if other != start.data and shown < MAX_STEPS:
            rows = list(_rows(thaw(start.data or b"{}"), thaw(other or b"{}"), "inputs"))
            if any(row.differs for row in rows):
                shown += 1
                again = f" on attempt {start.attempt}" if start.attempt > 1 else ""
                yield _table(f"What {start.subject} received{again}", titles, rows)


def _later_changes(run: RunSummary, title: str) -> Iterator[Table]:
    releases = [thaw(e.data or b"{}") for e in _events(run, Kind.RELEASE) if e.subject == "release"]
    returned = [each["state"] for each in _data(run, Kind.RETURN) if "state" in each]
    later = {"Released again": releases[1:2], "Returned": returned if releases else []}
    for column, states in later.items():
        if states and not same(releases[0], states[0]):
            rows = list(_rows(releases[0], states[0], "state"))
            yield _table(f"{title}: the state after release", ("Released", column), rows)
    for event in _events(run, Kind.REWRITE):
        change = thaw(event.data or b"{}")
        rows = list(_rows(change["before"], change["after"], event.detail.split()[-1]))
        yield _table(f"{title}: {event.detail}", ("At the decision", "Afterwards"), rows)


def _events(run: RunSummary, kind: Kind) -> list[Event]:
    return [each for each in run.timeline if each.kind is kind]


def _data(run: RunSummary, kind: Kind) -> list[Json]:
    return [thaw(each.data or b"{}") for each in _events(run, kind)]


def _table(title: str, columns: Sequence[str], rows: list[Row]) -> Table:
    kept = rows if len(rows) <= MAX_ROWS_WITH_EQUALS else [row for row in rows if row.differs]
    return Table(title, columns, kept[:MAX_ROWS], len(rows) - len(kept), len(kept[MAX_ROWS:]))


def _rows(left: Json, right: Json, path: str, into_lists: bool = False) -> Iterator[Row]:
    one, other = _children(left, into_lists), _children(right, into_lists)
    if one is not None and other is not None and (one or other):
        for key in one | other:
            yield from _rows(one.get(key, ABSENT), other.get(key, ABSENT), path + key, into_lists)
    elif left is not ABSENT or right is not ABSENT:
        yield Row(path, _shown(left), _shown(right), not same(left, right))


def _children(value: Json, into_lists: bool) -> dict[str, Json] | None:
    if isinstance(value, dict):
        return {f".{key}": each for key, each in value.items()}
    if isinstance(value, list) and into_lists:
        return {f"[{index}]": each for index, each in enumerate(value)}
    return {} if value is ABSENT else None


def _shown(value: Json) -> str | None:
    if value is ABSENT:
        return None
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= MAX_VALUE else f"{text[:MAX_VALUE]}…"
