"""The nodes that make one call of a step: its questions, and then its attempts."""

from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from inspect import Parameter, Signature
from typing import Any

from google.adk.agents.context import Context
from google.adk.events import RequestInput
from google.adk.workflow import BaseNode, FunctionNode, RetryConfig

from joincheck import StepFailed, World
from joincheck.adapters.adk.state import ABSENT, decode, encode
from joincheck.adapters.chunks import chunk_key
from joincheck.adapters.wiring import State, identifier
from joincheck_reference.mapping import ITEM
from joincheck_reference.pausing import ANSWERS, question_name

WORLD: ContextVar[World] = ContextVar("world")

Record = dict[str, Any]


def calling(name: str, node: Record, graph: Record) -> list[BaseNode]:
    """Nodes to run one after another. For an item, the input is `{"name": …, ITEM: …}`."""
    reads = graph["state_keys"] if node["reads"] is None else node["reads"]
    if not node["asks"]:
        return [_step(name, node, reads)]
    ask = _ask_in_children if graph["forms"]["pause"].endswith("child") else _ask_by_rerunning
    questions = FunctionNode(func=ask(node), name=f"ask_{name}", rerun_on_resume=True)
    return [questions, _step(name, node, reads)]


def seconds(milliseconds: int | None) -> float | None:
    return milliseconds and milliseconds / 1000


def _step(name: str, node: Record, reads: list[str]) -> FunctionNode:
    async def step(ctx: Context, node_input: Any, **parameters: Any) -> State:
        inputs = decode(parameters)
        for key in (each for each in node["joins"] if each in reads):
            outputs = {each: node_input[identifier(each)] for each in node["depends_on"]}
            inputs[key] = {each: output[key] for each, output in outputs.items() if key in output}
        if node["asks"]:
            inputs[ANSWERS] = node_input[ANSWERS]
        if node["map"]:  # an item's writes are only its output, which ADK collects
            return await WORLD.get().call(node_input["name"], inputs | {ITEM: node_input[ITEM]})
        try:
            writes = await WORLD.get().call(node["id"], inputs)
        except StepFailed as error:
            ctx.state.update(encode(error.writes))
            raise
        ctx.state.update(encode(writes))
        if node["stream"] == "chunk":
            ctx.state[chunk_key(node["id"])] = writes
        return writes  # for a join, and so that a resumed run sees that the node has run

    # ADK fills each further parameter from the state key of the same name.
    step.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter("ctx", Parameter.KEYWORD_ONLY, annotation=Context),
            Parameter("node_input", Parameter.KEYWORD_ONLY),
            *(Parameter(identifier(key), Parameter.KEYWORD_ONLY, default=ABSENT) for key in reads),
        ]
    )
    return FunctionNode(
        func=step,
        name=name,
        retry_config=RetryConfig(max_attempts=node["retries"] + 1, jitter=0),
        timeout=seconds(node["timeout_ms"]),
    )


def _ask_by_rerunning(node: Record) -> Callable[..., Any]:
    """The node runs again with each answer. Laps use the same ids, which ADK says it supports."""

    async def ask(ctx: Context, node_input: Any) -> AsyncIterator[Any]:
        call, names = _questions(node, node_input)
        if unanswered := [each for each in names if each not in ctx.resume_inputs]:
            yield RequestInput(
                interrupt_id=unanswered[0], message=unanswered[0], response_schema=None
            )
        else:
            yield call | {ANSWERS: [ctx.resume_inputs[each]["answer"] for each in names]}

    return ask


def _ask_in_children(node: Record) -> Callable[..., Any]:
    """Each question is a dynamic node under an id of ADK's, whose output is the answer."""

    async def question(node_input: Any) -> AsyncIterator[RequestInput]:
        yield RequestInput(message=node_input, response_schema=None)

    child = FunctionNode(func=question, name="question")

    async def ask(ctx: Context, node_input: Any) -> Record:
        call, names = _questions(node, node_input)
        return call | {ANSWERS: [(await ctx.run_node(child, each))["answer"] for each in names]}

    return ask


def _questions(node: Record, node_input: Any) -> tuple[Record, list[str]]:
    call = node_input if node["map"] else {"name": node["id"]}
    return call, [question_name(call["name"], number + 1) for number in range(node["asks"])]
