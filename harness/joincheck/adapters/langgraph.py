"""LangGraph's `StateGraph`.

Surface: a stopped run's state is the channel values of its last checkpoint. `get_state` would
also show the pending writes of siblings that happened to finish first.

To cancel is to drain the run and cancel its task. A drain alone lets the superstep finish.
"""

import asyncio
import json
import operator
from collections.abc import Awaitable, Callable, Iterable
from functools import lru_cache
from typing import Annotated, Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphDrained, InvalidUpdateError, NodeTimeoutError
from langgraph.graph import START, StateGraph
from langgraph.runtime import RunControl, Runtime
from langgraph.types import Command, RetryPolicy
from langsmith import tracing_context

from joincheck import StepFailed, World
from joincheck.adapters.cancelling import cancellable
from joincheck.adapters.journal import Journal
from joincheck.adapters.langgraph_saver import DurableSaver
from joincheck.adapters.wiring import RELEASE, Cycle, State, Wiring, definition_of, original

CHANNELS: dict[str | None, object] = {
    None: Any,
    "append": Annotated[list, operator.add],
    "union": Annotated[list, lambda left, right: sorted({*left, *right})],
    "sum": Annotated[int, operator.add],
    "max": Annotated[Any, lambda left, right: max(left, right)],  # `int` would start from 0
}


class _Unwired(Exception):
    """LangGraph refused an edge to or from a node that was never added."""


class LangGraph:
    package = "langgraph"
    features = {"max_parallel", "projection", "reducers", "retries", "timeouts"}
    features |= {"cancel", "loops", "restart", "unwired"}

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph = graph

    async def run(self, request: State, world: World) -> dict[str, Any]:
        graph = self.graph
        try:
            compiled = _compile(definition_of(graph))
        except _Unwired:
            return {"decision": "invalid"}
        saver = DurableSaver(Journal(world)) if graph["durable"] else InMemorySaver()
        config = RunnableConfig(
            configurable={"thread_id": "run"}, max_concurrency=graph["max_parallel"]
        )
        control = RunControl()
        world.on_cancel(control.request_drain)
        run = compiled.copy({"checkpointer": saver}).ainvoke(
            None if saver.get(config) else request,  # no input resumes the thread
            config,
            context=world,
            control=control,
            durability="sync" if graph["durable"] else None,
        )
        try:
            with tracing_context(enabled=False):
                state = await cancellable(run, world)
        except (asyncio.CancelledError, GraphDrained):
            result = {"decision": "cancelled"}
        except InvalidUpdateError:
            result = {"decision": "conflict"}
        except StepFailed as error:
            result = {"decision": "blocked", "cause": error.node}
        except NodeTimeoutError as error:
            result = {"decision": "blocked", "cause": original(error.node)}
        else:
            return {"decision": "released", "state": state or {}}
        checkpoint = saver.get(config)
        values = checkpoint["channel_values"] if checkpoint else {}
        return {**result, "state": {k: values[k] for k in graph["state_keys"] if k in values}}


@lru_cache(maxsize=1)
def _compile(definition: str) -> Any:
    graph = json.loads(definition)
    wiring, keys = Wiring(graph), graph["state_keys"]

    def schema(keys: Iterable[str]) -> Any:
        channels = {key: CHANNELS[graph["reducers"].get(key)] for key in keys}
        return TypedDict("State", channels, total=False)  # type: ignore[operator]

    builder: Any = StateGraph(schema(keys))
    for name, node in wiring.steps.items():
        if not node["wired"]:
            continue
        retry = RetryPolicy(max_attempts=node["retries"] + 1, jitter=False)
        builder.add_node(
            name,
            _step(node["id"]),
            input_schema=schema(keys if node["reads"] is None else node["reads"]),
            retry_policy=retry if node["retries"] else None,
            timeout=node["timeout_ms"] and node["timeout_ms"] / 1000,
        )
    for cycle in wiring.cycles:
        counter = f"{cycle.router}.laps"  # a private channel, which no path can name
        builder.add_node(
            cycle.router, _router(cycle, counter), input_schema=schema([*keys, counter])
        )
        builder.add_node(cycle.exit, _pass)
    builder.add_node(RELEASE, _release, input_schema=schema(keys))
    try:
        for sources, target in wiring.wires:
            builder.add_edge(sources or START, target)  # a list of sources is a join
        return builder.compile().with_config(recursion_limit=wiring.most_supersteps)
    except ValueError as error:
        if not any(each in str(error) for each in ("Need to add_node", "unknown node")):
            raise
        raise _Unwired from error


def _step(node_id: str) -> Callable[..., Awaitable[State]]:
    async def step(state: State, runtime: Runtime[Any]) -> State:
        world: World = runtime.context
        return await world.call(node_id, state)

    return step


def _router(cycle: Cycle, counter: str) -> Callable[..., Awaitable[Command[str]]]:
    async def route(state: State) -> Command[str]:
        laps = state.get(counter, 0) + 1
        onward = cycle.entries if cycle.goes_on(laps, state) else cycle.exit
        return Command(update={counter: laps}, goto=onward)

    return route


async def _pass(state: State) -> None:
    pass


async def _release(state: State, runtime: Runtime[Any]) -> None:
    await runtime.context.release(state, key=RELEASE)
