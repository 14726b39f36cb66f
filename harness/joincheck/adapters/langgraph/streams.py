"""Chunks, as `custom` events or as `updates` to a private channel.

If there are checks, each chunk is held in a channel until its gate sends it on.
"""

from collections.abc import Iterable
from typing import Any

from langgraph.runtime import Runtime

from joincheck.adapters.langgraph.drawing import Drawing, Record
from joincheck.adapters.stream_gates import has_checks
from joincheck.adapters.wiring import State, identifier

HELD, SENT = ".held", ".sent"


def channels(nodes: Iterable[Record], kind: str) -> list[str]:
    return [identifier(node["id"]) + kind for node in nodes if node["stream"] == "chunk"]


def offer(drawing: Drawing, node_id: str, writes: State, runtime: Runtime[Any]) -> State:
    """What a chunk node adds to its update."""
    chunk = {"node": node_id, "writes": writes}
    if has_checks(drawing.graph):
        return {identifier(node_id) + HELD: chunk}
    return _send(drawing, chunk, runtime)


def add_gate(drawing: Drawing, name: str, node_id: str) -> None:
    held = identifier(node_id) + HELD

    async def gate(state: State, runtime: Runtime[Any]) -> State:
        return _send(drawing, state[held], runtime)

    drawing.add(name, gate, [held])


def chunks_in(mode: str, event: Any) -> list[Record]:
    if mode == "custom":
        return [event]
    if mode != "updates" or event.get("__metadata__", {}).get("cached"):
        return []  # on resuming, LangGraph repeats the updates of finished nodes, marked as such
    updates = (update for update in event.values() if isinstance(update, dict))
    return [value for update in updates for key, value in update.items() if key.endswith(SENT)]


def _send(drawing: Drawing, chunk: Record, runtime: Runtime[Any]) -> State:
    if drawing.forms["streaming"] == "updates":
        return {identifier(chunk["node"]) + SENT: chunk}
    runtime.stream_writer(chunk)
    return {}
