"""The data of two runs, path by path: what came out, what went in, and what changed later."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from joincheck.evidence import RunSummary
from joincheck.reports.text import cut
from joincheck.timeline import RELEASE, Event, Kind
from joincheck_reference.paths import ABSENT
from joincheck_reference.values import Json, same, thaw

OPEN_ROWS = 8
MAX_ROWS = 100
MAX_STEPS = 4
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
    folded: Sequence[Row] = ()
    omitted: int = 0
    is_aside: bool = False
    """It is probably beside the point."""

    @property
    def differs(self) -> bool:
        return any(row.differs for row in self.rows)


def differences(
    left: RunSummary, right: RunSummary, titles: Sequence[str], message: str = ""
) -> list[Table]:
    """The steps and paths that `message` names come first."""
    changes = [*_later_changes(left, titles[0]), *_later_changes(right, titles[1])]
    result = Table("The result", titles, list(_result(left, right)))
    tables = [*changes, result, *_accounts(left, right, titles)]
    has_findings = any(table.differs for table in tables)
    for step, table in islice(_inputs(left, right, titles, message), MAX_STEPS):
        tables.append(table._replace(is_aside=has_findings and not _names(message, step)))
    abridged = (_abridged(table, message) for table in tables if table.rows)
    return sorted(abridged, key=lambda table: not table.differs)


def _names(message: str, name: str) -> bool:
    return name in message and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", message))


def _abridged(table: Table, message: str) -> Table:
    def rank(row: Row) -> tuple[bool, ...]:
        _, is_nested, path = row.path.partition(".")
        is_named = not is_nested or _names(message, path)
        return not row.differs, not is_named, None in (row.left, row.right)

    if len(table.rows) <= OPEN_ROWS + 2:
        return table
    rows = sorted(table.rows, key=rank)
    shown = min(OPEN_ROWS, sum(row.differs for row in rows)) or OPEN_ROWS
    return table._replace(
        rows=rows[:shown], folded=rows[shown:MAX_ROWS], omitted=len(rows[MAX_ROWS:])
    )


def _result(left: RunSummary, right: RunSummary) -> Iterator[Row]:
    yield from _plain_row("decision", left.decision, right.decision)
    yield from _plain_row("cause", left.cause, right.cause)
    one, other = (ABSENT if run.state is None else run.state for run in (left, right))
    yield from _rows(one, other, "state")
    hashes = left.hash, right.hash
    yield from _plain_row("hash", *(each and f"{each[:16]}…" for each in hashes))


def _accounts(left: RunSummary, right: RunSummary, titles: Sequence[str]) -> Iterator[Table]:
    one, other = _returned(left), _returned(right)
    for key in ("errors", "receipt", "trace"):
        rows = _rows(one.get(key, ABSENT), other.get(key, ABSENT), key, into_lists=True)
        if (table := Table(f"The {key}", titles, list(rows))).differs:
            yield table


def _inputs(
    left: RunSummary, right: RunSummary, titles: Sequence[str], message: str
) -> Iterator[tuple[str, Table]]:
    theirs = {(each.subject, each.attempt): each for each in _events(right, Kind.START)}
    for start in sorted(_events(left, Kind.START), key=lambda e: not _names(message, e.subject)):
        other = theirs.get((start.subject, start.attempt), start)
        if other.data != start.data:
            again = f" on attempt {start.attempt}" if start.attempt > 1 else ""
            rows = list(_rows(_data(start), _data(other), "inputs"))
            if (table := Table(f"What {start.subject} received{again}", titles, rows)).differs:
                yield start.subject, table


def _later_changes(run: RunSummary, title: str) -> Iterator[Table]:
    releases = [each for each in _events(run, Kind.RELEASE) if each.subject == RELEASE]
    if len(releases) > 1:
        first, second = releases[:2]
        keys = Row(
            "key", first.detail or None, second.detail or None, first.detail != second.detail
        )
        rows = [keys, *_rows(_data(first), _data(second), "state")]
        yield Table(f"{title}: its two releases", ("First", "Second"), rows)
    if releases and "state" in (returned := _returned(run)):
        rows = list(_rows(_data(releases[0]), returned["state"], "state"))
        if (table := Table(f"{title}: its two states", ("Released", "Returned"), rows)).differs:
            yield table
    for event in _events(run, Kind.REWRITE):
        change = _data(event)
        rows = list(_rows(change["before"], change["after"], event.detail.split()[-1]))
        yield Table(f"{title}: a change to {event.detail}", ("At the decision", "Afterwards"), rows)


def _events(run: RunSummary, kind: Kind) -> list[Event]:
    return [each for each in run.timeline if each.kind is kind]


def _data(event: Event) -> Json:
    return thaw(event.data or b"{}")


def _returned(run: RunSummary) -> Json:
    return next(map(_data, _events(run, Kind.RETURN)), {})


def _plain_row(name: str, left: str | None, right: str | None) -> Iterable[Row]:
    return [Row(name, left, right, left != right)] if left or right else []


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
    return cut(text, MAX_VALUE)
