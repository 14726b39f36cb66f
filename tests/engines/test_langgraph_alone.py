"""What joincheck finds in LangGraph, shown with LangGraph alone."""

import asyncio
import operator
from contextlib import suppress
from typing import Annotated, TypedDict

import pytest

pytest.importorskip("langgraph")

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, StateGraph
from langgraph.runtime import RunControl
from langgraph.types import Command, Send, interrupt
from langsmith import tracing_context


class State(TypedDict, total=False):
    x: str
    user: dict
    notes: Annotated[list, operator.add]


class Failed(Exception):
    pass


def compiled(nodes, edges, checkpointer=None, **options_by_node):
    builder = StateGraph(State)
    for name, node in nodes.items():
        builder.add_node(name, node, **options_by_node.get(name, {}))
    for edge in edges:
        builder.add_edge(*edge)
    return builder.compile(checkpointer)


def invoke(graph, request, **config):
    with tracing_context(enabled=False):
        return asyncio.run(graph.ainvoke(request, config))


def run(nodes, edges, request):
    return invoke(compiled(nodes, edges), request)


def returning(**writes):
    async def node(state):
        return writes

    return node


def test_unordered_writes_are_refused_only_at_equal_depth():
    """Confirms conflict-exact."""
    nodes = {"a": returning(x="a"), "b": returning(), "c": returning(x="c")}
    with pytest.raises(InvalidUpdateError):
        run(nodes, [(START, "a"), (START, "b"), (START, "c")], {})
    assert run(nodes, [(START, "a"), (START, "b"), ("b", "c")], {})["x"] == "c"


def test_appends_are_in_name_order_and_not_as_declared():
    """Confirms reducer-order."""
    nodes = {"b": returning(notes=["b"]), "a": returning(notes=["a"])}
    assert run(nodes, [(START, "b"), (START, "a")], {})["notes"] == ["a", "b"]


def test_a_change_to_an_input_reaches_the_result():
    """Confirms isolation."""

    async def a(state):
        state["user"]["changed"] = True

    assert run({"a": a}, [(START, "a")], {"user": {}})["user"] == {"changed": True}


@pytest.mark.parametrize(("siblings", "raised"), [("", Failed), ("b", asyncio.CancelledError)])
def test_a_node_that_is_alone_in_its_superstep_can_absorb_the_cancellation(siblings, raised):
    """Confirms cancellation."""
    started, control = asyncio.Event(), RunControl()

    async def a(state):
        started.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        raise Failed

    async def main():
        nodes = {"a": a} | {name: returning() for name in siblings}
        graph = compiled(nodes, [(START, name) for name in nodes])
        task = asyncio.create_task(graph.ainvoke({}, control=control))
        await started.wait()
        control.request_drain()
        task.cancel()
        await task

    with tracing_context(enabled=False), pytest.raises(raised):
        asyncio.run(main())


def test_a_handler_that_had_finished_runs_again_when_a_sibling_is_resumed():
    """Confirms handler-once."""
    handled = []

    async def a(state):
        raise Failed

    async def handler(state):
        handled.append(f"refund {len(handled) + 1}")
        return {"notes": handled[-1:]}

    async def b(state):
        interrupt("Go on?")

    edges = [(START, "a"), (START, "b")]
    graph = compiled({"a": a, "b": b}, edges, InMemorySaver(), a={"error_handler": handler})
    invoke(graph, {}, thread_id="1")
    assert handled == ["refund 1"]
    assert invoke(graph, Command(resume="yes"), thread_id="1")["notes"] == ["refund 2"]


@pytest.mark.parametrize(
    ("goto", "order"), [("item", ["item", "last"]), (Send("item", {}), ["last", "item", "last"])]
)
def test_a_deferred_node_does_not_wait_for_a_pending_send(goto, order):
    """Confirms map-join."""
    finished = []

    async def spread(state):
        return Command(goto=goto)

    async def item(state):
        await asyncio.sleep(0.05)
        finished.append("item")

    async def last(state):
        finished.append("last")

    nodes = {"plain": returning(), "spread": spread, "item": item, "last": last}
    edges = [(START, "plain"), (START, "spread"), ("plain", "last"), ("item", "last")]
    invoke(compiled(nodes, edges, last={"defer": True}), {})
    assert finished == order


def test_a_list_that_went_into_a_subgraph_is_appended_to_itself():
    """Confirms subgraph-result."""
    subgraph = compiled({"a": returning(notes=["a"])}, [(START, "a")])
    state = run({"subgraph": subgraph}, [(START, "subgraph")], {"notes": ["old"]})
    assert state["notes"] == ["old", "old", "a"]


def test_a_subgraph_has_a_limit_of_its_own():
    """Confirms subgraph-result."""
    all_three, met = asyncio.Barrier(3), []

    async def meet(state):
        await asyncio.wait_for(all_three.wait(), 5)
        met.append(True)

    subgraph = compiled({"a": meet, "b": meet}, [(START, "a"), (START, "b")])
    graph = compiled({"subgraph": subgraph, "c": meet}, [(START, "subgraph"), (START, "c")])
    invoke(graph, {}, max_concurrency=2)
    assert len(met) == 3


def paused_in_a_handler():
    """A node asks, is answered and fails, and its handler asks in turn."""

    async def a(state):
        interrupt("Pay?")
        raise Failed

    async def handler(state):
        interrupt("Refund?")

    graph = compiled({"a": a}, [(START, "a")], InMemorySaver(), a={"error_handler": handler})
    invoke(graph, {}, thread_id="1")
    asked = invoke(graph, Command(resume="yes"), thread_id="1")["__interrupt__"]
    assert [each.value for each in asked] == ["Refund?"]
    return graph


def test_the_snapshot_lists_the_answered_question_and_not_that_of_the_handler():
    """Confirms pause-answer."""
    snapshot = paused_in_a_handler().get_state({"configurable": {"thread_id": "1"}})
    assert [each.value for each in snapshot.interrupts] == ["Pay?"]


def test_the_answered_question_of_a_failed_node_still_counts_as_pending():
    """Confirms pause-resume."""
    with pytest.raises(RuntimeError, match="multiple pending interrupts"):
        invoke(paused_in_a_handler(), Command(resume="yes"), thread_id="1")
