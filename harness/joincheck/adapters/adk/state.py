"""A state as a session holds it. Keys become identifiers, since ADK binds them to parameters."""

from joincheck.adapters import chunks
from joincheck.adapters.wiring import State, identifier, original

ABSENT = "(absent)"
"""The value of a key that has none. A session cannot drop a key."""


def encode(state: State) -> State:
    return {identifier(key): value for key, value in state.items()}


def decode(state: State) -> State:
    present = (name for name, value in state.items() if value != ABSENT)
    return {original(name): state[name] for name in present if not name.startswith(chunks.PREFIX)}
