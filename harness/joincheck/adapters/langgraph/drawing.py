"""A `StateGraph` that is being drawn, and the nodes that every feature is made of."""

import operator
from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Any, TypedDict

from langgraph.graph import StateGraph
from langgraph.runtime import Runtime
from langgraph.types import RetryPolicy, interrupt

from joincheck import World
from joincheck.adapters.wiring import State
from joincheck_reference.pausing import ANSWERS, question_name

Record = dict[str, Any]
Action = Callable[..., Awaitable[Any]]

CHANNELS: dict[str | None, object] = {
    None: Any,
    "append": Annotated[list, operator.add],
    "union": Annotated[list, lambda left, right: sorted({*left, *right})],
    "sum": Annotated[int, operator.add],
    "max": Annotated[Any, lambda left, right: max(left, right)],  # `int` would start from 0
}


class Drawing:
    """A private channel has a dot in its name, so that no path can name it."""

    def __init__(self, graph: Record, private: list[str], outputs: list[str]) -> None:
        self.graph = graph
        """The whole graph, even if only a subgraph of it is drawn here."""
        self.keys: list[str] = graph["state_keys"]
        self.forms: dict[str, str] = graph["forms"]
        self.ends_deferred = self.forms["graph"] == "deferred"
        """Whether the last node joins by `defer=True`, and not by a list of sources."""
        self.builder: Any = StateGraph(
            self.schema(self.keys + private),
            input_schema=self.schema(self.keys),
            output_schema=self.schema(outputs),
        )

    def schema(self, keys: Iterable[str], private: Record | None = None) -> Any:
        channels = {key: CHANNELS[self.graph["reducers"].get(key)] for key in keys}
        return TypedDict("State", channels | (private or {}), total=False)  # type: ignore[operator]

    def reads(self, node: Record) -> list[str]:
        return self.keys if node["reads"] is None else list(node["reads"])

    def inputs(self, node: Record, state: State) -> State:
        """For a step that cannot have an input schema of its own."""
        return {key: state[key] for key in self.reads(node) if key in state}

    def add(self, name: str, action: Action, reads: Iterable[str] = (), **options: Any) -> None:
        self.builder.add_node(name, action, **{"input_schema": self.schema(reads)} | options)

    def add_step(self, name: str, action: Action, node: Record) -> None:
        self.add(name, action, self.reads(node), **policies(node))


def policies(node: Record) -> Record:
    """The options that govern a node's attempts. An earlier release lacks some, even as `None`."""
    retry = RetryPolicy(max_attempts=node["retries"] + 1, jitter=False)
    options = {"retry_policy": retry} if node["retries"] else {}
    return options | ({"timeout": node["timeout_ms"] / 1000} if node["timeout_ms"] else {})


async def attempt(step: str, node: Record, inputs: State, runtime: Runtime[Any]) -> State:
    """`step` is the node's id, or the name of one of its items."""
    world: World = runtime.context
    if node["asks"]:
        numbers = range(1, node["asks"] + 1)
        inputs = inputs | {ANSWERS: [interrupt(question_name(step, each)) for each in numbers]}
    return await world.call(step, inputs)


async def nothing(state: State) -> None:
    pass
