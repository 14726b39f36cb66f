"""What follows from a graph alone: who is before whom, the canonical order and the conflicts.

A *turn* is `(id, lap)`. A node outside a loop has only lap 1.
"""

import graphlib
import itertools

from controls.whole.data import overlap, within

GRAPH = {
    **dict.fromkeys(["hold", "deadline_ms", "budget", "policy", "registry"]),
    **dict.fromkeys(["durable", "branches", "exclusive_slots"], False),
    "reducer_schemas": {},
    "groups": [],
    "loops": [],
    "revision": "1",
}
NODE = {
    **dict.fromkeys(["when", "tool", "placement", "destination"]),
    "phase": "output",
    "cost": 1,
    "joins": [],
    "deletes": [],
    "wired": True,
}


def filled(graph):
    return GRAPH | graph | {"nodes": [NODE | node for node in graph["nodes"]]}


def changes(node):
    return node["writes"] + node["deletes"]


def reach(edges, start):
    found, todo = set(), [start]
    while todo:
        fresh = set(edges.get(todo.pop(), ())) - found
        found |= fresh
        todo += fresh
    return found


def components(items, linked):
    edges = {a: [b for b in items if a == b or linked(a, b)] for a in items}
    return list({frozenset(reach(edges, item)) for item in items})


class Plan:
    def __init__(self, graph):
        self.graph = graph
        self.nodes = {node["id"]: node for node in graph["nodes"]}
        self.position = {name: index for index, name in enumerate(self.nodes)}
        self.loop = {name: loop for loop in graph["loops"] for name in loop["nodes"]}
        self.checks = [n["id"] for n in graph["nodes"] if n["phase"] == "input" and n["wait"]]
        turns = [(name, lap + 1) for name in self.nodes for lap in range(self.laps(name))]
        edges = {turn: self._before(*turn) for turn in turns}
        self.above, self.depth, self.crossed = {}, {}, set()
        for turn in graphlib.TopologicalSorter(edges).static_order():
            self.above[turn] = edges[turn].union(*(self.above[each] for each in edges[turn]))
            self.depth[turn] = max((self.depth[each] + 1 for each in edges[turn]), default=0)
        by_depth = sorted(turns, key=self.depth.get)
        self.order = self._by_branch(turns) if graph["branches"] else by_depth
        self.waited = [turn for turn in self.order if self.nodes[turn[0]]["wait"]]
        self.conflicts = list(self._conflicts())

    def laps(self, name):
        return self.loop[name]["max_laps"] if name in self.loop else 1

    def mates(self, name):
        return self.loop[name]["nodes"] if name in self.loop else [name]

    def needs(self, name):
        node = self.nodes[name]
        return node["depends_on"] + (self.checks if node["phase"] == "output" else [])

    def _before(self, name, lap):
        before = {(mate, lap - 1) for mate in self.mates(name) if lap > 1}
        for other in self.needs(name):
            if other in self.mates(name):
                before.add((other, lap))
            else:
                before |= {(mate, self.laps(other)) for mate in self.mates(other)}
        return before

    def ordered(self, left, right):
        return left == right or left in self.above[right] or right in self.above[left]

    def _by_branch(self, part):
        if len(part) == 1:
            return list(part)
        if len(parts := components(part, self.ordered)) > 1:
            parts.sort(key=self._declared_at)
        elif len(parts := components(part, lambda a, b: not self.ordered(a, b))) > 1:
            parts.sort(key=lambda each: min(map(self.depth.get, each)))
        else:
            self.crossed |= {name for name, _ in part}
            return list(part)
        return [turn for each in parts for turn in self._by_branch(each)]

    def _declared_at(self, branch):
        return min(self.position[turn[0]] for turn in branch if not self.above[turn] & branch)

    def _conflicts(self):
        for a, b in itertools.combinations(self.order, 2):
            if not self.ordered(a, b):
                for p, q in itertools.product(changes(self.nodes[a[0]]), changes(self.nodes[b[0]])):
                    if overlap(p, q) and not self.excused(a[0], p, b[0], q):
                        yield a, p, b, q

    def excused(self, a, p, b, q):
        if p == q and p in self.graph["reducers"]:
            return True
        are_writes = p in self.nodes[a]["writes"] and q in self.nodes[b]["writes"]
        return are_writes and any(
            within(p, path) and within(q, path) and {a, b} <= set(node["depends_on"])
            for node in self.nodes.values()
            for path in node["joins"]
        )
