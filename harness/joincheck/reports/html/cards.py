"""What the drawing of a graph says: a card for each node, and the links between them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import inf
from typing import NamedTuple

import networkx as nx

from joincheck.case import OTHER_RUN, Act, Answer, Case
from joincheck.reports import words
from joincheck.reports.html.labels import Label, label
from joincheck.reports.html.layout import Edge
from joincheck_reference import Graph, Node, Plan, problems
from joincheck_reference.plan import dependency_graph
from joincheck_reference.unfolding import unfolded

CELLS = 26
MAX_LINES = 6

_ACTS = {Act.SUCCEED: "succeeds", Act.FAIL: "fails", Act.HANG: "hangs"}


class Card(NamedTuple):
    name: str
    lines: list[Label]
    title: str
    """All that the lines say, uncut."""
    marks: list[str]
    """Any of `fails`, `conflict` and `invalid`. A line says the same in words."""


def cards_of(case: Case) -> list[Card]:
    """The nodes as declared, then any that is depended on and missing."""
    graph = case.graph
    contested, declared = _contested(graph), Counter(node.id for node in graph.nodes)
    laps = {name: loop["max_laps"] for loop in graph.loops for name in loop["nodes"]}
    cards = []
    for node in graph.nodes:
        marks = {
            "invalid": "duplicate id" if declared[node.id] > 1 else "",
            "fails": _faults(node, case.steps.get(node.id, ())),
            "conflict": contested.get(node.id, ""),
        }
        looping = [f"loops, max_laps {laps[node.id]}"] if node.id in laps else []
        within = [
            f"in subgraph {each['id']}" for each in graph.subgraphs if node.id in each["nodes"]
        ]
        cards.append(_card(node.id, marks, [*_facts(node), *looping, *within]))
    missing = (name for name in dependency_graph(graph) if name not in declared)
    return cards + [_card(name, {"invalid": "not declared"}, []) for name in missing]


def links_of(graph: Graph, cards: list[Card]) -> dict[Edge, str]:
    """Between the numbers of cards: each `dependency`, then what a `phase` or a `lap` adds."""
    numbers = defaultdict(list)
    for number, card in enumerate(cards):
        numbers[card.name].append(number)
    links: dict[Edge, str] = {}
    whole = (replace(n, map=None, asks=0, handler=False, any_join=False) for n in graph.nodes)
    for head, node in enumerate(unfolded(Graph(tuple(whole))).nodes):
        for name in node.depends_on:
            kind = "dependency" if name in node.feeders else "phase"
            links |= {(tail, head): kind for tail in numbers[name]}
    for last, first in _laps(graph):
        for edge in product(numbers[last], numbers[first]):
            links.setdefault(edge, "lap")
    return links


def _card(name: str, marks: dict[str, str], facts: list[str]) -> Card:
    marks = {mark: text for mark, text in marks.items() if text}
    lines = [label(name, CELLS, "name")]
    lines += [label(text, CELLS, mark) for mark, text in marks.items()]
    lines += [label(text, CELLS) for text in facts]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES - 1 :] = [Label(f"and {len(lines) - MAX_LINES + 1} more")]
    return Card(name, lines, "; ".join([name, *marks.values(), *facts]), list(marks))


def _facts(node: Node) -> list[str]:
    together = f"writes {', '.join(node.writes)}"
    writes = [together] if len(together) <= CELLS else [f"writes {each}" for each in node.writes]
    return [*(writes if node.writes else []), *words.traits(node)]


def _faults(node: Node, answers: tuple[Answer, ...]) -> str:
    """What its step is scripted to do, unless that is always to succeed in time."""
    limit = node.timeout_ms or inf
    answers = tuple(each for each in answers if each.only != OTHER_RUN)
    acts = dict.fromkeys("times out" if a.delay_ms > limit else _ACTS[a.act] for a in answers)
    return ", then ".join(acts) if acts.keys() - {_ACTS[Act.SUCCEED]} else ""


def _contested(graph: Graph) -> dict[str, str]:
    pairs = [] if any(problems(graph)) else Plan(graph).conflicts
    paths = {node.step: pair.outer_path for pair in pairs for node in (pair.outer, pair.inner)}
    return {name: f"conflict on {path}" for name, path in paths.items()}


def _laps(graph: Graph) -> Iterator[tuple[str, str]]:
    """From each node that ends a loop's lap, back to those that lead to it and begin one."""
    for loop in graph.loops:
        body = dependency_graph(graph).subgraph(loop["nodes"])
        for last, first in product(loop["nodes"], repeat=2):
            are_ends = last in body and first in body and not (body.succ[last] or body.pred[first])
            if are_ends and nx.has_path(body, first, last):
                yield last, first
