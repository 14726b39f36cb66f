"""The executor and the graphs that all contenders run. A shape maps each node to its parents."""

import asyncio
from random import Random

FIXED = {"0": "", "1": "", "2": "", "3": "0", "4": "01", "5": "2", "6": "34", "7": "56"}
FIXED_ORDERS = 105


def random_shape(size, seed):
    """Each node has up to two parents. Never a chain, which would have one order."""
    random, shape = Random(f"{size}/{seed}"), {"0": [], "1": []}
    for node in range(2, size):
        shape[str(node)] = random.sample(list(shape), random.randint(0, 2))
    return shape


def graph_of(shape):
    return {
        "nodes": [
            {"id": node, "depends_on": list(parents), "writes": [f"out{node}"]}
            for node, parents in shape.items()
        ]
    }


class TaskPerNode:
    features = set()

    def __init__(self, graph):
        self.nodes = graph["nodes"]

    async def run(self, request, world):
        tasks = {}

        async def step(node):
            view = dict(request)
            for name in node["depends_on"]:
                view.update(await tasks[name])
            return view | await world.call(node["id"], view)

        for node in self.nodes:
            tasks[node["id"]] = asyncio.create_task(step(node))
        state = {}
        for view in await asyncio.gather(*tasks.values()):
            state.update(view)
        return {"decision": "released", "state": state}


class Counting(TaskPerNode):
    """Collects the orders in which its steps end."""

    seen = set()

    async def run(self, request, world):
        self.world, self.order = world, []
        result = await super().run(request, self)
        self.seen.add(tuple(self.order))
        return result

    async def call(self, node, inputs):
        writes = await self.world.call(node, inputs)
        self.order.append(node)
        return writes


class PlainTest:
    """What a peer's user would write: steps that pause and write, and one assertion."""

    def __init__(self, shape, executor=TaskPerNode):
        self.runs = 0
        self._graph, self._executor = graph_of(shape), executor
        self._expected = {f"out{node}": node for node in shape}

    async def run(self, pause):
        self.runs += 1
        self._pause = pause
        result = await self._executor(self._graph).run({}, self)
        assert result["state"] == self._expected

    async def call(self, node, inputs):
        await self._pause()
        return {f"out{node}": node}
