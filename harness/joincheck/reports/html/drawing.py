"""A case's graph as boxes and paths, turned whichever way suits a page."""

from collections.abc import Collection, Iterable
from itertools import chain, islice, pairwise
from math import ceil
from typing import NamedTuple

import networkx as nx

from joincheck.case import Case
from joincheck.reports.html.cards import Card, cards_of, links_of
from joincheck.reports.html.layout import NODE_GAP, Edge, Point, lay_out

MAX_NODES = 64
"""Of a larger graph, only the part around the marked nodes is drawn."""

PAGE_WIDTH = 1100
LINE, PADDING, MARGIN = 15, 9, 18
RETURN_OFFSET = 9
"""Keeps an edge that runs backwards off the one that runs forwards."""


class Box(NamedTuple):
    card: Card
    x: float
    y: float
    width: int
    height: int


class Arrow(NamedTuple):
    kind: str
    path: str
    head: str


class Drawing(NamedTuple):
    boxes: list[Box]
    arrows: list[Arrow]
    width: int
    height: int
    omitted: int = 0

    @property
    def is_abridged(self) -> bool:
        return any(
            box.card.title != "; ".join(e.text for e in box.card.lines) for box in self.boxes
        )


def draw_graph(case: Case, focus: Collection[str] = ()) -> Drawing:
    """`focus` names nodes that must be drawn even if the graph is too large to draw whole."""
    cards = cards_of(case)
    links = links_of(case.graph, cards)
    shown = _excerpt(cards, links, focus)
    links = {edge: kind for edge, kind in links.items() if shown.keys() >= {*edge}}
    linked = {number: shown[number] for number in sorted({*chain(*links)})}
    drawing = Drawing([], [], 0, 0)
    if linked:
        drawing = _layered(linked, links, downwards=False)
    if drawing.width > PAGE_WIDTH:
        drawing = min(drawing, _layered(linked, links, downwards=True), key=lambda d: d.width)
    loose = (card for number, card in shown.items() if number not in linked)
    return _with_rows(drawing, loose)._replace(omitted=len(cards) - len(shown))


def _excerpt(cards: list[Card], links: Iterable[Edge], focus: Collection[str]) -> dict[int, Card]:
    graph: nx.Graph[int] = nx.empty_graph(len(cards))
    graph.add_edges_from(links)
    marked = [n for n in graph if cards[n].name in focus] + [n for n in graph if cards[n].marks]
    distance = {n: d for d, layer in enumerate(nx.bfs_layers(graph, marked)) for n in layer}
    nearest = dict.fromkeys([*marked, *sorted(distance, key=lambda n: (distance[n], n)), *graph])
    return {number: cards[number] for number in sorted(islice(nearest, MAX_NODES))}


def _size(card: Card) -> tuple[int, int]:
    width = ceil(max(line.width for line in card.lines)) + 2 * PADDING
    return max(width, 44), len(card.lines) * LINE + 12


def _layered(cards: dict[int, Card], links: dict[Edge, str], downwards: bool) -> Drawing:
    def turned(one: float, other: float) -> tuple[float, float]:
        return (other, one) if downwards else (one, other)

    def on_page(point: Point) -> tuple[float, float]:
        return turned(point.along + MARGIN, point.across + MARGIN)

    def spelled(*points: Point) -> str:
        return " ".join("{:.0f},{:.0f}".format(*on_page(each)) for each in points)

    sizes = {number: Point(*turned(*_size(card))) for number, card in cards.items()}
    layout = lay_out(sizes, [(tail, head) for tail, head in links if tail != head])
    boxes, arrows = [], []
    for number, card in cards.items():
        (x, y), (width, height) = on_page(layout.centres[number]), _size(card)
        boxes.append(Box(card, round(x - width / 2), round(y - height / 2), width, height))
    for (tail, head), kind in links.items():
        if tail == head:
            start, *curve = _self_loop(layout.centres[tail], sizes[tail])
            path, tip = f"M{spelled(start)}C{spelled(*curve)}", _tip(curve[-1], Point(0, 1))
        else:
            route = layout.routes[tail, head]
            direction = 1 if route[0].along < route[-1].along else -1
            if direction < 0:
                route = [Point(along, across + RETURN_OFFSET) for along, across in route]
            legs = (_leg(*pair) for pair in pairwise(route) if pair[0] != pair[1])
            path = f"M{spelled(route[0])}" + "".join(f"C{spelled(*leg)}" for leg in legs)
            tip = _tip(route[-1], Point(direction, 0))
        is_cycle = kind == "dependency" and (tail == head or direction < 0)
        arrows.append(Arrow("cycle" if is_cycle else kind, path, spelled(*tip)))
    right, bottom = on_page(layout.size)
    return Drawing(boxes, arrows, ceil(right + MARGIN), ceil(bottom + MARGIN))


def _leg(start: Point, end: Point) -> tuple[Point, Point, Point]:
    middle = (start.along + end.along) / 2
    return Point(middle, start.across), Point(middle, end.across), end


def _self_loop(centre: Point, size: Point) -> list[Point]:
    side = centre.across - size.across / 2
    corners = (-9, 0), (-9, -17), (9, -17), (9, 0)
    return [Point(centre.along + along, side + across) for along, across in corners]


def _tip(point: Point, heading: Point) -> list[Point]:
    along, across = point.along - 7 * heading.along, point.across - 7 * heading.across
    wings = (Point(along + n * heading.across, across + n * heading.along) for n in (-3, 3))
    return [point, *wings]


def _with_rows(drawing: Drawing, cards: Iterable[Card]) -> Drawing:
    """Nodes without edges go below the others, in rows."""
    boxes, x, y = list(drawing.boxes), MARGIN, max(drawing.height, MARGIN)
    right, bottom = drawing.width, drawing.height
    for card in cards:
        width, height = _size(card)
        if x + width + MARGIN > PAGE_WIDTH:
            x, y = MARGIN, bottom
        boxes.append(Box(card, x, y, width, height))
        right, bottom = max(right, x + width + MARGIN), max(bottom, y + height + MARGIN)
        x += width + NODE_GAP
    return Drawing(boxes, drawing.arrows, right, bottom)
