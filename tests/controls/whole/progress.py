"""How far a run has come: its endings and laps, and the states and faults that follow from them."""

import copy

from controls.whole.data import FOLDS, MISSING, get, holds, meets, put, remove, within
from controls.whole.plan import changes


class Progress:
    def __init__(self, plan, request):
        self.plan, self.graph, self.nodes, self.request = plan, plan.graph, plan.nodes, request
        self.lap = dict.fromkeys(self.nodes, 1)
        self.left = set()  # the members of loops that have ended
        self.ended, self.outputs, self.unfit = {}, {}, set()

    def settle(self, turn, disposition, writes=None):
        self.ended[turn] = disposition
        if disposition == "succeeded":
            self.outputs[turn] = copy.deepcopy(writes)
            terms = self.graph["reducer_schemas"] if self.nodes[turn[0]]["wait"] else {}
            if not all(meets(writes[p], terms[p]["input"]) for p in terms if p in writes):
                self.unfit.add(turn)

    def open(self):
        """The unsettled turns of the laps that are running."""
        return [t for t in self.plan.order if t not in self.ended and t[1] == self.lap[t[0]]]

    def passed(self, turn):
        stops = self.ended.get(turn) == "failed" and self.nodes[turn[0]]["required"]
        return turn in self.ended and not stops and turn not in self.unfit

    def ready(self, turn):
        return all(
            other in self.left
            if other in self.plan.loop and other not in self.plan.mates(turn[0])
            else self.passed((other, self.lap[other]))
            for other in self.plan.needs(turn[0])
        )

    def finished(self):
        waiting = any(self.nodes[name]["wait"] for name, _ in self.open())
        return not waiting and self.left == set(self.plan.loop)

    def turn_laps(self):
        """Starts the next lap of each loop whose lap is over, or ends it. Tells if any was."""
        for loop in self.graph["loops"]:
            lap = [(name, self.lap[name]) for name in loop["nodes"]]
            if lap[0][0] not in self.left and all(map(self.passed, lap)):
                if self.due(loop, lap):
                    self.lap.update((name, number + 1) for name, number in lap)
                else:
                    self.left.update(loop["nodes"])
                return True
        return False

    def due(self, loop, lap):
        after = self.compose(set(lap).union(*(self.plan.above[turn] for turn in lap)))
        return lap[0][1] < loop["max_laps"] and holds(loop["while"], after)

    def sources(self, turn, other):
        """The turns of a dependency that this turn follows from."""
        if other in self.plan.mates(turn[0]):
            return [(other, turn[1])]
        return [(other, lap + 1) for lap in range(self.lap[other])]

    def skips(self, turn, seen):
        node = self.nodes[turn[0]]
        before = {self.ended[t] for other in node["depends_on"] for t in self.sources(turn, other)}
        if before == {"skipped"}:
            return True
        return bool(node["when"]) and not holds(node["when"], self.view(turn, seen))

    def compose(self, turns, base=None):
        state = copy.deepcopy(self.request if base is None else base)
        for turn in self.plan.waited:
            if turn in turns and turn in self.outputs:
                self.apply(state, turn)
        return state

    def apply(self, state, turn):
        for path, value in self.outputs[turn].items():
            if reducer := self.graph["reducers"].get(path):
                value = FOLDS[reducer]([v for v in (get(state, path), value) if v is not MISSING])
            put(state, path, value)
        for path in self.nodes[turn[0]]["deletes"]:
            remove(state, path)

    def view(self, turn, seen):
        state = self.compose(seen)
        for path in self.nodes[turn[0]]["joins"]:
            put(state, path, self.offers(turn, path))
        return state

    def offers(self, turn, path):
        own = {
            other: get(self.compose({source}, {}), path)
            for other in self.nodes[turn[0]]["depends_on"]
            if any(within(each, path) for each in changes(self.nodes[other]))
            for source in self.sources(turn, other)
            if source in self.outputs
        }
        return {other: value for other, value in own.items() if value is not MISSING}

    def inputs(self, turn, seen):
        node, view = self.nodes[turn[0]], self.view(turn, seen)
        if node["phase"] == "trace":
            return {}
        if node["reads"] is None:
            return view
        found = {path: get(view, path) for path in node["reads"]}
        return {path: copy.deepcopy(v) for path, v in found.items() if v is not MISSING}

    def failures(self, on_failure):
        failed = (turn[0] for turn in self.plan.order if self.ended.get(turn) == "failed")
        return [name for name in failed if self.nodes[name]["on_failure"] == on_failure]

    def realised(self):
        good = self.outputs.keys() & set(self.plan.waited)
        return [(a, p, b, q) for a, p, b, q in self.plan.conflicts if a in good and b in good]

    def broken(self):
        """Whether a reducer's input or a settled group is at fault."""
        return bool(self.unfit) or not all(map(self.group_holds, self.graph["groups"]))

    def group_holds(self, group):
        turns = {(name, 1) for name in group["nodes"]}
        settled = all(map(self.passed, turns))
        return not settled or meets(self.compose(turns, {}), *group["postconditions"])

    def acceptable(self, state):
        written = {path for turn in self.plan.waited for path in self.outputs.get(turn, ())}
        return meets(state, *self.graph["postconditions"]) and all(
            meets(get(state, path), terms["output"])
            for path, terms in self.graph["reducer_schemas"].items()
            if path in written and get(state, path) is not MISSING
        )
