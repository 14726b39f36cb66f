"""The orchestrator that everyone writes first: `asyncio.gather` over one shared dict.

It is a baseline, and naive on purpose. Each step's writes land as soon as the step completes,
through the path's reducer if it has one, and nothing looks for conflicts.
"""

import asyncio
from typing import Any

from joincheck import StepFailed, World
from joincheck_reference import Graph, states
from joincheck_reference.values import State


class Gather:
    features = {"nested_paths", "reducers"}

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph = Graph.from_complete_json(graph)

    async def run(self, state: State, world: World) -> dict[str, Any]:
        async def step(name: str) -> bool:
            try:
                writes = await world.call(name, state)
            except StepFailed:
                return False
            state.update(states.merge(self.graph, state, [writes]))
            return True

        todo = {node.id: set(node.depends_on) for node in self.graph.nodes}
        while ready := [name for name, needs in todo.items() if needs.isdisjoint(todo)]:
            if not all(await asyncio.gather(*map(step, ready))):
                return {"decision": "blocked", "state": state}
            todo = {name: needs for name, needs in todo.items() if name not in ready}
        return {"decision": "released", "state": state}
