"""pydantic-graph's `GraphBuilder`.

Surface: the state object that was passed to `Graph.run`. The engine keeps no other.

Its reducers fold the values that arrive at one join, not the writes to a path of the state, so
`reducers` is not declared. Loops are not judged with conditions: a lap whose members were all
skipped would never end.

A built graph has no node for a graph or for an error, and keeps no checkpoint or status. So
`subgraphs`, `handlers`, `pause` and `status` are not declared.
"""

import asyncio
import json
from collections import Counter
from functools import lru_cache
from typing import Any

from joincheck import StepFailed, World
from joincheck.adapters.cancelling import cancellable
from joincheck.adapters.pydantic_graph.building import SENT, built
from joincheck.adapters.pydantic_graph.steps import Run
from joincheck.adapters.stream_gates import is_streamed
from joincheck.adapters.wiring import State, definition_of


class PydanticGraph:
    package = "pydantic-graph"
    features = {"cancel", "conditions", "deletes", "loops"}
    features |= {"any_join", "map", "overlap", "reuse", "streaming"}
    forms = {"map": ["list", "stream", "own-fork"]}
    apart = [{"conditions", "loops"}]

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph = _cached(definition_of(graph))
        self.streamed = is_streamed(graph)

    async def run(self, request: State, world: World) -> dict[str, Any]:
        run = self._stream if self.streamed else self.graph.run
        try:
            await cancellable(run(state=request, deps=Run(world, Counter())), world)
        except asyncio.CancelledError:
            return {"decision": "cancelled", "state": request}
        except StepFailed as error:
            return {"decision": "blocked", "cause": error.node, "state": request}
        return {"decision": "released", "state": request}

    async def _stream(self, state: State, deps: Run) -> None:
        """A caller who iterates is shown each value on its way to the next node."""
        async with self.graph.iter(state=state, deps=deps) as run:
            async for event in run:
                for task in event if isinstance(event, list) else ():
                    # A gate that opens before its chunk has arrived passes on nothing.
                    if task.node_id.endswith(SENT) and task.inputs:
                        deps.world.emit(*task.inputs)


@lru_cache(maxsize=4)  # a case and its twins
def _cached(definition: str) -> Any:
    return built(json.loads(definition))
