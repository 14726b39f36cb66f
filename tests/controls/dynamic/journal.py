"""All that a run knows, as JSON, and what follows from it."""

import itertools
import json
import math
from dataclasses import dataclass, field

import fastjsonschema

from controls.dynamic.state import clash, fold, lookup, same


@dataclass
class Facts:
    request: dict
    settled: dict = field(default_factory=dict)  # turn: its result, or None if it has none
    failed: list = field(default_factory=list)  # [turn, item's index, name of the call]
    calls: dict = field(default_factory=dict)  # activation: its failures, and then its writes
    questions: dict = field(default_factory=dict)  # question: the name to call
    answers: dict = field(default_factory=dict)
    streamed: list = field(default_factory=list)


class Journal(Facts):
    def __init__(self, plan, **facts):
        super().__init__(**facts)
        self.plan = plan
        self.reducers = plan.graph["reducers"]

    def serialise(self):
        return json.dumps({name: getattr(self, name) for name in Facts.__annotations__})

    def succeeded(self):
        return [turn for key, turn in self.plan.turns.items() if self.settled.get(key)]

    def state(self, keys):
        results = [self.settled[turn.key] for turn in self.succeeded() if turn.key in keys]
        return fold(self.request, results, self.reducers)

    def due(self, turn):
        if not turn.lap:
            return True
        condition = turn.loop["while"]
        state = self.state(self.plan.with_ancestors(turn.lap_before))
        return same(lookup(state, condition["path"]), condition["equals"])

    def conflict_depths(self):
        return [
            deeper.depth
            for turn, deeper in itertools.combinations(self.succeeded(), 2)
            if self.plan.unordered(turn, deeper)
            and clash(self.settled[turn.key], self.settled[deeper.key], self.reducers)
        ]

    def stopped(self):
        return bool(self.failed or self.conflict_depths())

    def take_chunks(self):
        """The chunks that may go out now, and have not."""
        turns = self.plan.turns.values()
        if all(self.settled.get(turn.key) for turn in turns if turn.spec["stream"] == "check"):
            for turn in self.succeeded():
                if turn.spec["stream"] == "chunk" and turn.key not in self.streamed:
                    self.streamed.append(turn.key)
                    yield turn.spec["id"], self.settled[turn.key]["writes"]

    def outcome(self, interruption):
        turns, conflicts = self.plan.turns, self.conflict_depths()
        stop = min([math.inf, *conflicts, *(turns[key].depth for key, _, _ in self.failed)])
        state = self.state({key for key, turn in turns.items() if turn.depth < stop})
        if interruption:
            return {"decision": interruption, "state": state}
        if self.failed:
            *_, cause = min(self.failed, key=lambda each: (list(turns).index(each[0]), each[1]))
            return {"decision": "blocked", "state": state, "cause": cause}
        if conflicts:
            return {"decision": "conflict", "state": state}
        try:
            for schema in self.plan.graph["postconditions"]:
                fastjsonschema.validate(schema, state, use_default=False)
        except fastjsonschema.JsonSchemaValueException:
            return {"decision": "invalid", "state": self.request}
        return {"decision": "released", "state": state}
