"""Haystack's asynchronous `Pipeline`.

Surface: none. Values travel on edges, and a stopped run has no result.

Haystack's refusal of two senders to one input is the `conflict`. It can concatenate lists, but
has no other reducer, so `reducers` is not declared. A subgraph is a `SuperComponent`, whose
pipeline has a worker limit of its own.

| Key | Form | Is |
|---|---|---|
| `streaming` | `outputs` | the partial outputs of `run_async_generator` |
| | `callback` | `Pipeline.stream`, and each component's `streaming_callback` |

A greedy input runs its component again at each arrival, so it is no `any_join`. Breakpoints are
only for the sequential `run`, and take no answer, so they are no `pause`.
"""

import asyncio
import json
from typing import Any

from joincheck import StepFailed, World
from joincheck.adapters.cancelling import cancellable
from joincheck.adapters.haystack import installed
from joincheck.adapters.haystack.components import DONE, WORLD
from joincheck.adapters.haystack.pipelines import assemble
from joincheck.adapters.stream_gates import is_streamed
from joincheck.adapters.wiring import RELEASE, State, identifier

Outputs = dict[str, dict[str, Any]]


class Haystack:
    package = "haystack-ai"
    features = installed.FEATURES
    forms = installed.FORMS
    apart = [{"subgraphs", "max_parallel"}]

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph = graph
        self.refusal: str | None = None
        try:
            self.assembly = assemble(graph)
        except installed.PipelineConnectError as error:
            if "already connected" not in str(error):
                raise
            self.refusal = "conflict"
        except ValueError as error:
            if "not found in the pipeline" not in str(error):
                raise
            self.refusal = "invalid"

    async def run(self, request: State, world: World) -> dict[str, Any]:
        if self.refusal:
            return {"decision": self.refusal}
        WORLD.set(world)
        try:
            outputs = await cancellable(self._outputs(request, world), world)
        except asyncio.CancelledError:
            return {"decision": "cancelled"}
        except Exception as error:
            return {"decision": "blocked", "cause": _failure_behind(error).node}
        return {"decision": "released", "state": outputs[RELEASE][DONE]}

    async def _outputs(self, request: State, world: World) -> Outputs:
        pipeline = self.assembly.pipeline
        data = self.assembly.data({identifier(key): value for key, value in request.items()})
        # It is 4 by default. There is a gate for each node at most.
        limit = {"concurrency_limit": self.graph["max_parallel"] or 2 * len(self.graph["nodes"])}
        outputs: Outputs = {}
        if not is_streamed(self.graph):
            outputs = await pipeline.run_async(data, **limit)
        elif self.graph["forms"]["streaming"] == "callback":
            async for chunk in (handle := pipeline.stream(data, **limit)):
                world.emit(*json.loads(chunk.content))
            outputs = handle.result
        else:
            async for outputs in pipeline.run_async_generator(data, **limit):
                if RELEASE not in outputs:  # the last repeats all that went before
                    for chunk in self.assembly.chunks(outputs):
                        world.emit(*json.loads(chunk.content))
        return outputs


def _failure_behind(error: BaseException) -> StepFailed:
    """Releases differ in how often they wrap it. Any other error is raised again."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, StepFailed):
            return cause
        cause = cause.__cause__
    raise error
