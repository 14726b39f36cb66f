"""Microsoft Agent Framework's `WorkflowBuilder`.

Surface: the committed part of the workflow's shared state, `State.export_state`. It is what a
checkpoint holds, and leaves out the pending writes of a superstep that failed. The stored status
is `Workflow.status`.

Left out:

- `map`: an executor takes one message at a time, and a fan-in counts sources, not messages.
- `any_join`: separate edges fire their target once each.
- `handlers`: no edge is taken on an error.
- `overlap`: a workflow refuses a second run while one is active.
- `reuse` with `pause`: a failed run leaves its questions open, and the engine warns against
  starting another before they are answered.
"""

import asyncio
from typing import Any

from agent_framework import InMemoryCheckpointStorage, Workflow, WorkflowEvent

from joincheck import StepFailed, World
from joincheck.adapters.agent_framework.building import FORWARDS_CHUNKS, NAME, START, build
from joincheck.adapters.agent_framework.executors import WORLD, Start
from joincheck.adapters.agent_framework.storage import DurableStorage, reloaded
from joincheck.adapters.asking import Questions
from joincheck.adapters.cancelling import cancellable
from joincheck.adapters.journal import Journal
from joincheck.adapters.stream_gates import is_streamed
from joincheck.adapters.wiring import State

STATUSES = {
    "IDLE": "released",
    "IDLE_WITH_PENDING_REQUESTS": "paused",
    "FAILED": "blocked",
    "CANCELLED": "cancelled",
}
HAS_STATUS = hasattr(Workflow, "status")


class AgentFramework:
    package = "agent-framework-core"
    features = {"cancel", "deletes", "loops", "restart"}
    features |= {"pause", "reload", "reuse", "streaming", "subgraphs"}
    features |= {"status"} if HAS_STATUS else set()
    forms = {
        "graph": ["edges", "fan-out"],
        "subgraphs": ["propagated", "relayed"],  # how a question gets out of one
        "reload": ["with-answers", "before-answers"],  # when the checkpoint is restored
    }
    apart = [{"reuse", "pause"}, *([] if FORWARDS_CHUNKS else [{"streaming", "subgraphs"}])]

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph = graph
        self.workflow = build(graph)
        self.storage = InMemoryCheckpointStorage() if graph["reload"] else None

    async def run(self, request: State, world: World) -> dict[str, Any]:
        WORLD.set(world)
        if self.graph["durable"]:
            self.storage = await DurableStorage(Journal(world)).recover()
        try:
            await cancellable(self._converse(request, world), world)
        except asyncio.CancelledError:
            result = {"decision": "cancelled"}
        except StepFailed as error:
            result = {"decision": "blocked", "cause": error.node}
        else:
            result = {"decision": "released"}
        committed, keys = await self._committed(), self.graph["state_keys"]
        return {**result, "state": {key: committed[key] for key in keys if key in committed}}

    async def _converse(self, request: State, world: World) -> None:
        """Start the run or take it up after a crash, and answer it until it asks no more."""
        if self.graph["durable"] and (latest := await self._latest()):
            pending = await self._turn(world, checkpoint_id=latest.checkpoint_id)
        else:
            pending = await self._turn(world, message=request)
        questions = Questions[str](world)
        while pending:
            answers = await questions.answers(pending)
            restore = await self._reload(world) if self.graph["reload"] else {}
            pending = {key: name for key, name in pending.items() if key not in answers}
            pending |= await self._turn(world, responses=answers, **restore)

    async def _reload(self, world: World) -> dict[str, str]:
        """Go on with a fresh workflow. Returns what the turn with the answers has to restore."""
        latest = await self._latest()
        self.workflow, self.storage = build(self.graph), await reloaded(latest)
        restore = {"checkpoint_id": latest.checkpoint_id}
        if self.graph["forms"]["reload"] == "with-answers":
            return restore
        await self._turn(world, **restore)
        return {}

    async def _turn(self, world: World, **arguments: Any) -> dict[str, str]:
        """One call of `Workflow.run`. Returns the names of the questions that it put, by id."""
        arguments["checkpoint_storage"] = self.storage
        try:
            if is_streamed(self.graph):
                stream = self.workflow.run(stream=True, **arguments)
                events = [self._hear(event, world) async for event in stream]
            else:
                events = await self.workflow.run(**arguments)
        finally:
            self._read_status(world)
        return {
            each.request_id: each.data["name"] for each in events if each.type == "request_info"
        }

    def _hear(self, event: WorkflowEvent[Any], world: World) -> WorkflowEvent[Any]:
        if event.type in ("output", "intermediate"):
            world.emit(event.data["node"], event.data["writes"])
        elif event.type == "status":
            self._read_status(world)
        return event

    def _read_status(self, world: World) -> None:
        if HAS_STATUS:
            world.store_status(STATUSES.get(self.workflow.status.value, "running"))

    async def _latest(self) -> Any:
        return self.storage and await self.storage.get_latest(workflow_name=NAME)

    async def _committed(self) -> State:
        start = self.workflow.executors[START]
        assert isinstance(start, Start)
        latest = await self._latest()
        return latest.state if latest else start.store.export_state()
