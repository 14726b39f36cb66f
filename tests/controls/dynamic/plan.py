"""A graph with its loops unfolded, and each handler made a part of its node."""

import graphlib
from dataclasses import dataclass, field


@dataclass
class Turn:
    """One node in one lap."""

    key: str
    specs: list  # the node, then its handler
    lap: int
    position: int
    loop: dict | None
    lap_before: set = field(default_factory=set)
    sources: list = field(default_factory=list)  # for each dependency, the turns that it stands for
    ancestors: set = field(default_factory=set)
    depth: int = 0

    @property
    def spec(self):
        return self.specs[0]

    @property
    def parents(self):
        return self.lap_before.union(*self.sources)

    def ready(self, settled):
        arrived = any if self.spec.get("any_join") else all
        return self.lap_before <= settled and arrived(keys <= settled for keys in self.sources)


class Plan:
    """Raises `graphlib.CycleError` for a cycle, which is also what a leaky loop unfolds to."""

    def __init__(self, graph):
        self.graph = graph
        turns = {turn.key: turn for turn in self.unfold()}
        for turn in turns.values():
            self.link(turn, turns)
        sorter = graphlib.TopologicalSorter({key: turn.parents for key, turn in turns.items()})
        for turn in map(turns.get, sorter.static_order()):
            turn.ancestors = turn.parents.union(*(turns[key].ancestors for key in turn.parents))
            turn.depth = max((turns[key].depth + 1 for key in turn.parents), default=0)
        canonical = sorted(turns.values(), key=lambda turn: (turn.depth, turn.position))
        self.turns = {turn.key: turn for turn in canonical}
        self.waited = {turn.key for turn in canonical if turn.spec["wait"]}
        self.subgraphs = {keys for each in graph["subgraphs"] for keys in self.copies(each)}

    def loop_of(self, name):
        return next((loop for loop in self.graph["loops"] if name in loop["nodes"]), None)

    def unfold(self):
        nodes = self.graph["nodes"]
        for position, node in enumerate(nodes):
            if node["handler"]:
                continue
            handlers = [h for h in nodes if h["handler"] and h["depends_on"] == [node["id"]]]
            loop = self.loop_of(node["id"])
            for lap in range(loop["max_laps"] if loop else 1):
                yield Turn(f"{node['id']}@{lap}", [node, *handlers], lap, position, loop)

    def link(self, turn, turns):
        def whole_lap(loop, lap):
            return {key for key, each in turns.items() if each.loop is loop and each.lap == lap}

        if turn.lap:
            turn.lap_before = whole_lap(turn.loop, turn.lap - 1)
        for name in turn.spec["depends_on"]:
            loop = self.loop_of(name)
            if loop is None:
                turn.sources.append({f"{name}@0"})
            elif loop is turn.loop:
                turn.sources.append({f"{name}@{turn.lap}"})
            else:
                turn.sources.append(whole_lap(loop, loop["max_laps"] - 1))

    def copies(self, subgraph):
        """The turns of a subgraph: a set for each lap, if it lies within a loop."""
        names = set(subgraph["nodes"])
        members = [turn for turn in self.turns.values() if turn.spec["id"] in names]
        if not any(names < set(loop["nodes"]) for loop in self.graph["loops"]):
            return [frozenset(turn.key for turn in members)]
        laps = {turn.lap for turn in members}
        return [frozenset(turn.key for turn in members if turn.lap == lap) for lap in laps]

    def with_ancestors(self, keys):
        return keys.union(*(self.turns[key].ancestors for key in keys))

    def unordered(self, one, other):
        return (
            one is not other and one.key not in other.ancestors and other.key not in one.ancestors
        )

    def race(self, join):
        branches = [self.with_ancestors(keys) for keys in join.sources]
        return (set.union(*branches) - set.intersection(*branches)).union(*join.sources)
