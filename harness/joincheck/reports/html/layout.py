"""A layered drawing of a directed graph, in Sugiyama's manner. It knows only sizes and edges.

Layers follow one another *along* the drawing, and the members of a layer lie *across* it.
"""

from bisect import bisect, insort
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

import networkx as nx

LAYER_GAP, WIDEST_GAP = 36, 150
NODE_GAP = 14
TRACK_GAP = 7
SWEEPS = 8

Edge = tuple[int, int]


class Point(NamedTuple):
    along: float
    across: float


class Layout(NamedTuple):
    centres: dict[int, Point]
    routes: dict[Edge, list[Point]]
    """From border to border. Each leg runs straight through a layer, or crosses a gap."""
    size: Point


class _Slot(NamedTuple):
    """A node, or in a later layer the track that its long edges share."""

    node: int
    layer: int


def lay_out(sizes: Mapping[int, Point], edges: Sequence[Edge]) -> Layout:
    """Of the edges of a cycle, the one that comes last runs backwards. None may be a self-loop."""
    dag, forwards = _acyclic(sizes, edges)
    depth = {node: n for n, nodes in enumerate(nx.topological_generations(dag)) for node in nodes}
    for node in dag:  # a source sits just before its first consumer
        if not dag.pred[node] and dag.succ[node]:
            depth[node] = min(depth[each] for each in dag.succ[node]) - 1
    home = {node: _Slot(node, depth[node]) for node in sizes}
    chains = {
        edge: [*(_Slot(tail, n) for n in range(depth[tail], depth[head])), home[head]]
        for edge, (tail, head) in forwards.items()
    }
    slots: nx.DiGraph[_Slot] = nx.DiGraph()
    slots.add_nodes_from(home.values())
    for chain in chains.values():
        nx.add_path(slots, chain)
    extent = {slot: Point(0, 0) for slot in slots} | {home[node]: sizes[node] for node in sizes}
    layers = _untangled(slots)
    across = _spread(slots, layers, {slot: size.across for slot, size in extent.items()})
    lengths = [max(extent[slot].along for slot in layer) for layer in layers]
    gaps = [_gap_after(layer, slots, across) for layer in layers]
    starts = [0.0, *accumulate(map(sum, zip(lengths, gaps, strict=True)))]

    def at(slot: _Slot, side: int, length: float) -> Point:
        return Point(starts[slot.layer] + (lengths[slot.layer] + side * length) / 2, across[slot])

    def route(chain: list[_Slot]) -> list[Point]:
        walls = [at(slot, side, lengths[slot.layer]) for slot in chain for side in (-1, 1)]
        first, last = chain[0], chain[-1]
        return [at(first, 1, extent[first].along), *walls[1:-1], at(last, -1, extent[last].along)]

    return Layout(
        {node: at(slot, 0, 0) for node, slot in home.items()},
        {e: route(chain)[:: 1 if e == forwards[e] else -1] for e, chain in chains.items()},
        Point(starts[-1] - LAYER_GAP, max(across[s] + extent[s].across / 2 for s in slots)),
    )


def _gap_after(
    layer: list[_Slot], slots: "nx.DiGraph[_Slot]", across: Mapping[_Slot, float]
) -> float:
    """Edges that go far across need room, or they merge into one line."""
    reach = (abs(across[tail] - across[head]) for tail, head in slots.out_edges(layer))
    return min(LAYER_GAP + max(reach, default=0) / 8, WIDEST_GAP)


def _acyclic(
    nodes: Mapping[int, Point], edges: Sequence[Edge]
) -> tuple["nx.DiGraph[int]", dict[Edge, Edge]]:
    dag: nx.DiGraph[int] = nx.DiGraph()
    dag.add_nodes_from(nodes)
    forwards = {}
    for tail, head in edges:
        forwards[tail, head] = (head, tail) if nx.has_path(dag, head, tail) else (tail, head)
        dag.add_edge(*forwards[tail, head])
    return dag, forwards


def _untangled(slots: "nx.DiGraph[_Slot]") -> list[list[_Slot]]:
    """Sorts each layer by where its neighbours are, to and fro, and keeps the best order."""
    layers: list[list[_Slot]] = [[] for _ in range(1 + max(slot.layer for slot in slots))]
    for slot in slots:
        layers[slot.layer].append(slot)
    rank = {slot: n / len(layer) for layer in layers for n, slot in enumerate(layer)}
    tried = []
    for sweep in range(SWEEPS):
        tried.append((_crossings(slots, layers, rank), [list(layer) for layer in layers]))
        neighbours = slots.succ if sweep % 2 else slots.pred
        for layer in reversed(layers) if sweep % 2 else layers:
            layer.sort(key=lambda slot: fmean(rank[each] for each in neighbours[slot] or [slot]))
            rank |= {slot: n / len(layer) for n, slot in enumerate(layer)}
    return min(tried, key=lambda each: each[0])[1]


def _crossings(
    slots: "nx.DiGraph[_Slot]", layers: list[list[_Slot]], rank: Mapping[_Slot, float]
) -> int:
    total = 0
    for layer in layers:
        heads: list[float] = []
        for slot in layer:
            for head in sorted(rank[each] for each in slots.succ[slot]):
                total += len(heads) - bisect(heads, head)
                insort(heads, head)
    return total


def _spread(
    slots: "nx.DiGraph[_Slot]", layers: list[list[_Slot]], breadth: Mapping[_Slot, float]
) -> dict[_Slot, float]:
    """Moves each slot towards its neighbours, keeping the order and the gaps of its layer."""
    across = dict.fromkeys(slots, 0.0)

    def distance(one: _Slot, other: _Slot) -> float:
        gap = NODE_GAP if breadth[one] or breadth[other] else TRACK_GAP
        return gap + (breadth[one] + breadth[other]) / 2

    for sweep in range(SWEEPS):
        for layer in reversed(layers) if sweep % 2 else layers:
            offsets = [0.0, *accumulate(distance(*pair) for pair in pairwise(layer))]
            near = ([*nx.all_neighbors(slots, slot)] or [slot] for slot in layer)
            wanted = [fmean(across[each] for each in neighbours) for neighbours in near]
            shifts = _ascending([w - offset for w, offset in zip(wanted, offsets, strict=True)])
            across |= {slot: offsets[n] + shifts[n] for n, slot in enumerate(layer)}
    least = min(across[slot] - breadth[slot] / 2 for slot in slots)
    return {slot: place - least for slot, place in across.items()}


def _ascending(values: list[float]) -> list[float]:
    """The nearest sequence that never falls, by pooling adjacent violators."""
    pools: list[list[float]] = []
    for value in values:
        pools.append([value])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return [mean for pool in pools for mean in [fmean(pool)] * len(pool)]
