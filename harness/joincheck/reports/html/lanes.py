"""Two runs as charts with the same lanes and the same scale.

The horizontal axis counts beats, not time, and is given in percent, so that a chart takes any
width without scaling its text.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from math import ceil
from typing import NamedTuple

from joincheck.calls import OTHER
from joincheck.case import Case
from joincheck.evidence import RunSummary
from joincheck.reports.html.drawing import MAX_NODES
from joincheck.reports.html.events import Beat, beats_of, first_difference, told_apart
from joincheck.reports.html.labels import Label, label
from joincheck.timeline import ENDINGS, RELEASE, Event, Kind, Timeline

CELLS = 16
TOP, BOTTOM = 22, 20
ROOMY_LANES = 12
WIDEST_BAND = 8
CLOCK_LABEL_SHARE = 16
"""The part of a phone's chart that one time on the axis needs."""

_PLACES = {Kind.RELEASE: 1, Kind.RETURN: 2, Kind.EXCEPTION: 3, Kind.REWRITE: 4}
_RULED = (Kind.RELEASE, Kind.SIGNAL, Kind.EXCEPTION)

_PART = re.compile(r"(\[\d+\])*(\?\d+)?$")


class Lane(NamedTuple):
    name: str
    label: Label
    y: int


class Bar(NamedTuple):
    start: Event
    fate: str
    x: float
    end: float
    y: int


class Mark(NamedTuple):
    event: Event
    x: float
    y: int
    is_ruled: bool
    """Whether a line runs up from it, through all the lanes."""


class Difference(NamedTuple):
    x: float
    width: float
    words: str


class Chart(NamedTuple):
    run: RunSummary
    events: list[Event]
    bars: list[Bar]
    marks: list[Mark]
    clock: list[tuple[float, str]]
    difference: Difference | None


class Charts(NamedTuple):
    lanes: list[Lane]
    charts: list[Chart]
    gutter: int
    height: int
    omitted: int
    focus: list[str]
    """The nodes of the first difference."""


def draw_runs(case: Case, left: RunSummary, right: RunSummary) -> Charts:
    whole = beats_of(left.timeline), beats_of(right.timeline)
    split = first_difference(*whole)
    parting = [[] if split is None or split >= len(each) else each[split] for each in whole]
    declared = _callable(case, left.timeline + right.timeline)
    nodes = _nearest(declared, whole, split or 0)
    lanes = _lanes(nodes, left.timeline + right.timeline)

    def is_shown(event: Event) -> bool:
        return _lane(event) in lanes

    # A beat keeps its place if either run shows something in it, so that equal beats line up.
    used = {n for beats in whole for n, beat in enumerate(beats) if any(map(is_shown, beat))}
    step = 100 / max(len(used), 1)
    places = {n: (rank + 0.5) * step for rank, n in enumerate(sorted(used))}
    charts = []
    for side, (run, beats) in enumerate(zip((left, right), whole, strict=True)):
        x = {e: places[n] for n, beat in enumerate(beats) for e in beat if is_shown(e)}
        x |= _saves(run.timeline, x, step)
        difference = None
        if split is not None:
            words = told_apart(parting[side], parting[1 - side])
            difference = Difference(places[split], min(step, WIDEST_BAND), words)
        events = [each for each in run.timeline if each in x]
        bars, marks = list(_bars(events, x, lanes)), list(_marks(events, x, lanes))
        charts.append(Chart(run, events, bars, marks, list(_clock(events, x)), difference))
    return Charts(
        list(lanes.values()),
        charts,
        gutter=ceil(max((each.label.width for each in lanes.values()), default=0)) + 10,
        height=max((each.y for each in lanes.values()), default=TOP) + 10 + BOTTOM,
        omitted=len(declared) - len(nodes),
        focus=[each.subject for beat in parting for each in beat if each.attempt],
    )


def _callable(case: Case, events: Timeline) -> list[str]:
    """Each node with its questions and items, after those of another run."""
    place = {node.id: index for index, node in enumerate(case.graph.nodes)}
    called = (each.subject for each in events if each.attempt)
    names = dict.fromkeys([*called, *(node.id for node in case.graph.nodes if not node.map)])

    def position(name: str) -> tuple[bool, int]:
        owner = name if name in place else _PART.sub("", name.removeprefix(OTHER))
        return not name.startswith(OTHER), place.get(owner, -1)

    return sorted(names, key=position)


def _lane(event: Event) -> tuple[bool, str]:
    return bool(event.attempt), event.subject


def _nearest(nodes: list[str], runs: tuple[list[Beat], ...], split: int) -> list[str]:
    """Of too many nodes, those whose events come closest to the first difference."""
    events = ((abs(n - split), e) for beats in runs for n, beat in enumerate(beats) for e in beat)
    active = [e.subject for _, e in sorted(events, key=lambda each: each[0]) if e.attempt]
    kept = set(list(dict.fromkeys(active + nodes))[:MAX_NODES])
    return [name for name in nodes if name in kept]


def _lanes(nodes: list[str], events: Timeline) -> dict[tuple[bool, str], Lane]:
    """One for each node, and below them one for each kind of event that is the whole run's."""
    own = (each for each in events if not each.attempt)
    ranked = sorted(own, key=lambda e: (_PLACES.get(e.kind, 0), e.subject == RELEASE))
    pitch = 24 if len(nodes) <= ROOMY_LANES else 16
    lanes, y = {}, TOP + 12
    for is_node, name in dict.fromkeys([*((True, name) for name in nodes), *map(_lane, ranked)]):
        lanes[is_node, name] = Lane(name, label(name, CELLS, "name" if is_node else ""), y)
        y += pitch if is_node else 18
    return lanes


def _saves(timeline: Timeline, x: dict[Event, float], step: float) -> dict[Event, float]:
    """Each lies between the beats around it."""
    placed = [each for each in timeline if each in x]
    moments = [each.moment for each in placed]
    before = {e: bisect(moments, e.moment) for e in timeline if e.kind is Kind.SAVE}
    return {save: x[placed[n - 1]] + step / 2 if n else 0 for save, n in before.items()}


def _bars(
    events: list[Event], x: dict[Event, float], lanes: dict[tuple[bool, str], Lane]
) -> Iterator[Bar]:
    attempts = defaultdict(list)
    for event in events:
        if event.attempt:
            attempts[event.subject, event.attempt].append(event)
    for start, *rest in attempts.values():
        y = lanes[_lane(start)].y
        end = next((each for each in rest if each.kind in ENDINGS), None)
        yield Bar(start, end.kind if end else "pending", x[start], x[end] if end else 100, y)
        if end and rest[-1].kind is Kind.LATE:
            yield Bar(start, "overdue", x[end], x[rest[-1]], y)


def _marks(
    events: list[Event], x: dict[Event, float], lanes: dict[tuple[bool, str], Lane]
) -> Iterator[Mark]:
    has_released = (False, RELEASE) in map(_lane, events)
    for event in events:
        if event.kind is not Kind.START:
            is_ruled = event.kind in _RULED or (event.kind is Kind.RETURN and not has_released)
            yield Mark(event, x[event], lanes[_lane(event)].y, is_ruled)


def _clock(events: list[Event], x: dict[Event, float]) -> Iterator[tuple[float, str]]:
    """Where the time has changed, as far as there is room to say so."""
    free_from = 0.0
    for ms, (event, *_) in groupby(events, key=lambda each: round(each.ms)):
        if ms and x[event] >= free_from:
            free_from = x[event] + CLOCK_LABEL_SHARE
            yield x[event], f"{ms} ms" if ms < 1000 else f"{ms / 1000:.4g} s"
