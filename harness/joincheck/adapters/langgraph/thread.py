"""One run, as its caller sees it: a thread that is resumed until it has no question left."""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, Interrupt

from joincheck import World
from joincheck.adapters.asking import Questions
from joincheck.adapters.langgraph.drawing import Record
from joincheck.adapters.langgraph.installed import RunControl
from joincheck.adapters.langgraph.streams import chunks_in
from joincheck.adapters.stream_gates import is_streamed
from joincheck.adapters.wiring import State

INTERRUPT = "__interrupt__"


class Thread:
    def __init__(self, graph: Record, engine: Any, thread_id: str, world: World) -> None:
        self._graph, self._engine, self._world = graph, engine, world
        self._form = graph["forms"]["pause"] if any(n["asks"] for n in graph["nodes"]) else None
        self._config = RunnableConfig(
            configurable={"thread_id": thread_id}, max_concurrency=graph["max_parallel"]
        )
        self._options: Record = {"context": world}
        if graph["durable"]:
            self._options["durability"] = "sync"
        elif self._form == "saved-on-exit":
            self._options["durability"] = "exit"
        if RunControl:
            self._options["control"] = control = RunControl()
            world.on_cancel(control.request_drain)

    async def finish(self, request: State, reloaded: Callable[[], Any]) -> State:
        questions: Questions[str] = Questions(self._world)
        advance = self._stream if is_streamed(self._graph) else self._invoke
        given: Any = None if self._checkpoint() else request  # no input resumes the thread
        while True:
            state, interrupts = await advance(given)
            if not interrupts:
                return state
            answers = await questions.answers({each.id: each.value for each in interrupts})
            alone = self._form == "bare-answer" and len(interrupts) == 1
            given = Command(resume=answers[interrupts[0].id] if alone else answers)
            if self._graph["reload"]:
                self._engine = reloaded()

    def committed(self) -> State:
        return self._public(self._checkpoint().get("channel_values", {}))

    async def _invoke(self, given: Any) -> tuple[State, list[Interrupt]]:
        state = await self._engine.ainvoke(given, self._config, **self._options) or {}
        interrupts = state.pop(INTERRUPT, [])
        if self._form == "from-snapshot":
            interrupts = (await self._engine.aget_state(self._config)).interrupts
        return state, interrupts

    async def _stream(self, given: Any) -> tuple[State, list[Interrupt]]:
        state: State = {}
        interrupts: list[Interrupt] = []
        modes = list({"values", "updates", self._graph["forms"]["streaming"]})
        async for namespace, mode, event in self._engine.astream(
            given, self._config, stream_mode=modes, subgraphs=True, **self._options
        ):
            for chunk in chunks_in(mode, event):
                self._world.emit(chunk["node"], chunk["writes"])
            if mode == "values" and not namespace:
                state = self._public(event)
            if mode == "updates" and not namespace:
                interrupts += event.get(INTERRUPT, ())
        return state, interrupts

    def _checkpoint(self) -> Record:
        return self._engine.checkpointer.get(self._config) or {}

    def _public(self, values: State) -> State:
        return {key: values[key] for key in self._graph["state_keys"] if key in values}
