"""pydantic-graph's `GraphBuilder`.

Surface: the state object that was passed to `Graph.run`. The engine keeps no other.

Its reducers fold the values that arrive at one join, not the writes to a path of the state, so
`reducers` is not declared. Nor is `loops`: a lap whose members were all skipped would never end.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Any

from pydantic_graph import GraphBuilder, reduce_null

from joincheck import StepFailed, World
from joincheck.adapters.cancelling import cancellable
from joincheck.adapters.wiring import RELEASE, State, Wiring, definition_of
from joincheck_reference.routing import holds

Context = Any  # a `StepContext`, whose type parameters mypy cannot read


class PydanticGraph:
    package = "pydantic-graph"
    features = {"cancel", "conditions", "deletes"}

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph = _compile(definition_of(graph))

    async def run(self, request: State, world: World) -> dict[str, Any]:
        try:
            await cancellable(self.graph.run(state=request, deps=world), world)
        except asyncio.CancelledError:
            return {"decision": "cancelled", "state": request}
        except StepFailed as error:
            return {"decision": "blocked", "cause": error.node, "state": request}
        return {"decision": "released", "state": request}


@lru_cache(maxsize=1)
def _compile(definition: str) -> Any:
    wiring = Wiring(json.loads(definition))
    builder: Any = GraphBuilder(
        name="graph", state_type=dict, deps_type=World, auto_instrument=False
    )
    steps = {name: builder.step(_step(node), node_id=name) for name, node in wiring.steps.items()}
    steps[RELEASE] = builder.step(_release, node_id=RELEASE)
    joins = {n: builder.join(reduce_null, initial=None, node_id=f"join_{n}") for n in steps}
    conditions = {name: node["when"] for name, node in wiring.steps.items() if node["when"]}
    for names, name in wiring.wires:
        sources, target = [steps[each] for each in names] or [builder.start_node], steps[name]
        if name in conditions:
            # A join waits only for what can still reach it, so a skipped branch goes to the last.
            test = builder.step(_test(conditions[name]), node_id=f"test_{name}")
            decision = builder.decision(node_id=f"decision_{name}")
            decision = decision.branch(builder.match(bool, matches=bool).to(target))
            decision = decision.branch(builder.match(bool).to(joins[RELEASE]))
            builder.add_edge(test, decision)
            target = test
        if len(sources) > 1 or (name == RELEASE and conditions):
            builder.add(builder.edge_from(*sources).to(joins[name]))
            sources = [joins[name]]
        builder.add_edge(sources[0], target)
    builder.add_edge(steps[RELEASE], builder.end_node)
    return builder.build()


def _step(node: dict[str, Any]) -> Callable[[Context], Awaitable[None]]:
    async def step(ctx: Context) -> None:
        try:
            ctx.state.update(await ctx.deps.call(node["id"], ctx.state))
        except StepFailed as error:
            ctx.state.update(error.writes)
            raise
        for key in node["deletes"]:
            ctx.state.pop(key, None)

    return step


def _test(condition: dict[str, Any]) -> Callable[[Context], Awaitable[bool]]:
    async def test(ctx: Context) -> bool:
        return holds(condition, ctx.state)

    return test


async def _release(ctx: Context) -> None:
    await ctx.deps.release(ctx.state)
