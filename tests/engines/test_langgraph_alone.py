"""What joincheck finds in LangGraph, shown with LangGraph alone."""

import asyncio
import operator
from contextlib import suppress
from typing import Annotated, TypedDict

import pytest

pytest.importorskip("langgraph")

from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, StateGraph
from langgraph.runtime import RunControl
from langsmith import tracing_context


class State(TypedDict, total=False):
    x: str
    user: dict
    notes: Annotated[list, operator.add]


class Failed(Exception):
    pass


def compiled(nodes, edges):
    builder = StateGraph(State)
    for name, node in nodes.items():
        builder.add_node(name, node)
    for edge in edges:
        builder.add_edge(*edge)
    return builder.compile()


def run(nodes, edges, request):
    with tracing_context(enabled=False):
        return asyncio.run(compiled(nodes, edges).ainvoke(request))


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
