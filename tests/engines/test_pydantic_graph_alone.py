"""What joincheck finds in pydantic-graph, shown with pydantic-graph alone."""

import asyncio

import pytest

pytest.importorskip("pydantic_graph")

from pydantic_graph import GraphBuilder, reduce_list_append, reduce_null


class Failed(Exception):
    pass


def run(state, *siblings):
    builder = GraphBuilder(state_type=dict, auto_instrument=False)
    steps = [builder.step(each, node_id=f"step{index}") for index, each in enumerate(siblings)]
    join = builder.join(reduce_null, initial=None)
    builder.add(
        builder.edge_from(builder.start_node).to(*steps),
        builder.edge_from(*steps).to(join),
        builder.edge_from(join).to(builder.end_node),
    )
    asyncio.run(builder.build().run(state=state))


@pytest.mark.parametrize("last", ["a", "b"])
def test_the_last_sibling_to_write_wins(last):
    """Confirms conflict-exact and stable-hash."""
    state, written = {}, asyncio.Event()

    def writer(name):
        async def write(ctx):
            if name == last:
                await written.wait()
            ctx.state["x"] = name
            written.set()

        return write

    run(state, writer("a"), writer("b"))
    assert state == {"x": last}


def test_the_writes_of_a_failed_step_and_of_its_sibling_stay():
    """Confirms atomic-commit and group-commit."""
    state, written = {}, asyncio.Event()

    async def a(ctx):
        await written.wait()
        ctx.state["x"] = "a"
        raise Failed

    async def b(ctx):
        ctx.state["y"] = "b"
        written.set()

    with pytest.raises(Failed):
        run(state, a, b)
    assert state == {"x": "a", "y": "b"}


def test_a_change_to_an_input_reaches_a_sibling_and_the_result():
    """Confirms isolation."""
    state, changed, seen = {"user": {}}, asyncio.Event(), {}

    async def a(ctx):
        ctx.state["user"]["changed"] = True
        changed.set()

    async def b(ctx):
        await changed.wait()
        seen.update(ctx.state["user"])

    run(state, a, b)
    assert seen == state["user"] == {"changed": True}


def test_the_results_of_a_map_are_listed_as_they_arrive():
    """Confirms map-order."""
    builder, second_is_done = GraphBuilder(auto_instrument=False), asyncio.Event()

    @builder.step
    async def item(ctx):
        if ctx.inputs == "first":
            await second_is_done.wait()
            await asyncio.sleep(0.05)
        second_is_done.set()
        return ctx.inputs

    join = builder.join(reduce_list_append, initial_factory=list)
    builder.add(
        builder.edge_from(builder.start_node).map().to(item),
        builder.edge_from(item).to(join),
        builder.edge_from(join).to(builder.end_node),
    )
    assert asyncio.run(builder.build().run(inputs=["first", "second"])) == ["second", "first"]
