"""LlamaIndex Workflows.

Surface: the run's state store, `Context.store`. Each run has a `Context` of its own, since one
that is used again keeps its state on purpose.

| Key | Form | Is |
|---|---|---|
| `graph` | `parameters` | joins by a step with several event parameters |
| | `collect_events` | joins by `ctx.collect_events` |
| `map` | `list` | a step that returns a list of events, and one that takes a list |
| | `send_event` | `ctx.send_event` for each item, and `ctx.collect_events` |
| `pause` | `events` | an `InputRequiredEvent` from one step, a `HumanResponseEvent` to the next |
| | `wait_for_event` | `ctx.wait_for_event`, with `requirements` that name the question |

It has no checkpointer. Snapshots are the caller's to take, so `restart` is not declared, and
nothing stores a `status`. A workflow cannot be a step of another, so there are no `subgraphs`.
"""

import asyncio
import logging
from typing import Any

from workflows import Context, Workflow
from workflows.errors import (
    WorkflowCancelledByUser,
    WorkflowConfigurationError,
    WorkflowTimeoutError,
    WorkflowValidationError,
)

from joincheck import StepFailed, World
from joincheck.adapters.llama_index import installed
from joincheck.adapters.llama_index.bodies import RUN, Refused, Run, read_store, write_store
from joincheck.adapters.llama_index.caller import Caller
from joincheck.adapters.llama_index.topology import workflow_class
from joincheck.adapters.wiring import State, definition_of

# Or else its warnings on the runs that fail would be printed into the report.
logging.getLogger("workflows").addHandler(logging.NullHandler())


class LlamaIndex:
    package = "llama-index-workflows"
    features = installed.FEATURES
    forms = installed.FORMS
    apart = [{"reload", "reuse"}, {"reload", "overlap"}]  # a reloaded run leaves the instance

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph = graph
        self.workflow: Workflow | None
        try:
            self.workflow = self._instance()
        except (WorkflowConfigurationError, WorkflowValidationError):
            self.workflow = None

    def _instance(self) -> Workflow:
        deadline = self.graph["deadline_ms"]  # 45 s by default
        workflow = workflow_class(definition_of(self.graph))(timeout=deadline and deadline / 1000)
        installed.validate(workflow)
        return workflow

    async def run(self, request: State, world: World) -> dict[str, Any]:
        if self.workflow is None:
            return {"decision": "invalid"}
        RUN.set(run := Run(world))
        ctx: Context[Any] = Context(self.workflow)
        await write_store(ctx, request)
        caller = Caller(self.workflow.run(ctx=ctx), world)
        world.on_cancel(lambda: asyncio.create_task(caller.handler.cancel_run()))
        try:
            if any(node["stream"] or node["asks"] for node in self.graph["nodes"]):
                await caller.attend(self._instance if self.graph["reload"] else None)
            await caller.handler
        except (WorkflowCancelledByUser, asyncio.CancelledError):
            # The latter comes when `cancel_run` tires of a step that ignores cancellation.
            # To the engine the release is a step like any other, and may be cancelled half done.
            result = {"decision": "released" if run.released else "cancelled"}
        except WorkflowTimeoutError:
            result = {"decision": "blocked"}
        except Refused:
            result = {"decision": "conflict"}
        except StepFailed as error:
            result = {"decision": "blocked", "cause": error.node}
        else:
            result = {"decision": "released"}
        return {**result, "state": await read_store(caller.handler.ctx)}
