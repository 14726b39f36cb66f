"""The components: steps, the gates that chunks wait at, and the release."""

import json
from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from typing import Any

from joincheck import World
from joincheck.adapters.haystack.installed import StreamingChunk, component
from joincheck.adapters.wiring import State, identifier, original

DONE = "done"
"""The output that orders components. It holds all the writes, or the released state."""
CHUNK = "chunk"
CALLBACK = "streaming_callback"
"""`Pipeline.stream` looks for an input of this name."""

WORLD: ContextVar[World] = ContextVar("world")

Body = Callable[[State], Awaitable[State]]

_ABSENT = ...  # survives the copy that Haystack makes of each input


@component
class Part:
    """Its body takes and gives values by socket."""

    def __init__(
        self, body: Body, needs: Iterable[str], accepts: Iterable[str], gives: Iterable[str]
    ) -> None:
        self.body = body
        component.set_input_types(self, **dict.fromkeys(needs, object))
        for name in accepts:
            component.set_input_type(self, name, object, None if name == CALLBACK else _ABSENT)
        component.set_output_types(self, **dict.fromkeys(gives, object))

    def run(self, **received: Any) -> State:
        raise NotImplementedError  # required of every component, and unused by `run_async`

    async def run_async(self, **received: Any) -> State:
        outputs = await self.body(received)
        if callback := received.get(CALLBACK):
            await callback(outputs.pop(CHUNK))
        return outputs


async def step(node_id: str, sends_chunk: bool, received: State) -> State:
    writes = await WORLD.get().call(node_id, _state(received))
    outputs = {DONE: writes} | {identifier(key): value for key, value in writes.items()}
    return outputs | ({CHUNK: _chunk(node_id, writes)} if sends_chunk else {})


async def gate(node_id: str, received: State) -> State:
    return {DONE: True, CHUNK: _chunk(node_id, received[after(identifier(node_id))])}


async def release(received: State) -> State:
    await WORLD.get().release(state := _state(received))
    return {DONE: state}


def after(name: str) -> str:
    """The input for the `DONE` of that component."""
    return f"after_{name}"


def _chunk(node_id: str, writes: State) -> Any:
    return StreamingChunk(content=json.dumps([node_id, writes]))


def _state(received: State) -> State:
    """Only the sockets of keys are bare identifiers."""
    return {original(k): v for k, v in received.items() if k[0] == "x" and v is not _ABSENT}
