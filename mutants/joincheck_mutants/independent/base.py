"""A conforming executor: dataflow scheduling that fails fast and merges at the end."""

import asyncio
from collections.abc import Iterable
from copy import deepcopy
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import Any, ClassVar

from joincheck_reference.schemas import validator_of

from .model import MISSING, REDUCERS, Json, Node, World, lookup, overlap, store

NodeTask = asyncio.Task[Json | None]


class Control:
    features: ClassVar[set[str]] = {
        "nested_paths",
        "projection",
        "reducers",
        "postconditions",
        "optional",
        "detached",
        "timeouts",
        "retries",
        "max_parallel",
        "admission",
    }
    profile: ClassVar[str] = "fail_closed"
    breaks: ClassVar[str]

    def __init__(self, graph: Json) -> None:
        self.nodes = [Node.parse(*entry) for entry in enumerate(graph["nodes"])]
        self.by_id = {node.id: node for node in self.nodes}
        self.reducers: dict[str, str] = graph["reducers"]
        self.postconditions: list[Json] = graph["postconditions"]
        self.workers = asyncio.Semaphore(graph["max_parallel"] or len(self.nodes))
        self.depth: dict[Node, int] = {}
        self.ancestors: dict[Node, set[Node]] = {}
        self.started: set[Node] = set()
        self.running: dict[NodeTask, Node] = {}
        self.results: dict[Node, Json] = {}
        self.failed: set[Node] = set()

    async def run(self, request: Json, world: World) -> Json:
        self.request = deepcopy(request)
        self.world = world
        if not self.admit():
            return {"decision": "invalid", "state": self.request}
        try:
            await self.drive()
        finally:
            self.cancel_running()
        return await self.decide()

    def admit(self) -> bool:
        well_formed = len(self.by_id) == len(self.nodes) and all(map(self.is_legal, self.nodes))
        if not well_formed or self.has_cycle():
            return False
        self.measure()
        return not any(
            self.is_stale(read, write)
            for reader in self.nodes
            for writer in self.nodes
            if self.unordered(reader, writer)
            for read in reader.reads or ()
            for write in writer.writes
        )

    def is_legal(self, node: Node) -> bool:
        return (
            node.required == node.blocks
            and (node.wait or not node.required)
            and all(name in self.by_id and self.by_id[name].wait for name in node.depends_on)
        )

    def has_cycle(self) -> bool:
        try:
            self.topological_order()
        except CycleError:
            return True
        return False

    def is_stale(self, read: str, write: str) -> bool:
        return overlap(read, write)

    def parents(self, node: Node) -> list[Node]:
        return [self.by_id[name] for name in node.depends_on]

    def topological_order(self) -> list[Node]:
        sorter = TopologicalSorter({node: self.parents(node) for node in self.nodes})
        return list(sorter.static_order())

    def measure(self) -> None:
        for node in self.topological_order():
            parents = self.parents(node)
            self.depth[node] = max((self.depth[parent] + 1 for parent in parents), default=0)
            self.ancestors[node] = set(parents).union(*(self.ancestors[p] for p in parents))

    def unordered(self, first: Node, second: Node) -> bool:
        return not (
            first == second or first in self.ancestors[second] or second in self.ancestors[first]
        )

    def canonical(self, nodes: Iterable[Node]) -> list[Node]:
        return sorted(nodes, key=lambda node: (self.depth[node], node.position))

    async def drive(self) -> None:
        while not (self.must_stop() or self.is_complete()):
            self.start_ready()
            await self.await_progress()

    def must_stop(self) -> bool:
        return bool(self.blockers() or self.conflicts())

    def is_complete(self) -> bool:
        return all(self.is_settled(node) for node in self.nodes if node.wait)

    def is_settled(self, node: Node) -> bool:
        return node in self.results or node in self.failed

    def is_ready(self, node: Node) -> bool:
        return all(map(self.is_settled, self.parents(node)))

    def start_ready(self) -> None:
        for node in self.nodes:
            if node not in self.started and self.is_ready(node):
                self.started.add(node)
                self.running[asyncio.create_task(self.run_node(node))] = node

    async def await_progress(self) -> None:
        await asyncio.wait(self.running, return_when=asyncio.FIRST_COMPLETED)
        self.collect([task for task in self.running if task.done()])

    def collect(self, finished: list[NodeTask]) -> None:
        for task in finished:
            self.settle(self.running.pop(task), task.result())

    def settle(self, node: Node, writes: Json | None) -> None:
        if writes is None:
            self.failed.add(node)
        else:
            self.results[node] = writes

    def cancel_running(self) -> None:
        for task in self.running:
            task.cancel()

    async def run_node(self, node: Node) -> Json | None:
        attempt = 0
        while True:
            try:
                return await self.attempt_on_worker(node, attempt)
            except Exception as error:
                if not self.should_retry(node, attempt, error):
                    return None
            attempt += 1

    def should_retry(self, node: Node, attempt: int, error: Exception) -> bool:
        return attempt < node.retries

    async def attempt_on_worker(self, node: Node, attempt: int) -> Json:
        # A detached step may hang, so it must not hold a worker.
        if not node.wait:
            return await self.attempt(node)
        async with self.workers:
            return await self.attempt(node)

    async def attempt(self, node: Node) -> Json:
        step = self.start_step(node)
        try:
            # Unlike wait_for, wait never hands over the answer of a step that ignores cancellation.
            done, _ = await asyncio.wait([step], timeout=self.time_allowed(node))
        finally:
            step.cancel()
        if not done:
            raise TimeoutError(node.id)
        return deepcopy(step.result())

    def start_step(self, node: Node) -> asyncio.Task[Json]:
        step = asyncio.create_task(self.world.call(node.id, self.inputs(node)))
        # Reading the exception keeps asyncio from logging the failure of an abandoned step.
        step.add_done_callback(lambda task: task.cancelled() or task.exception())
        return step

    def time_allowed(self, node: Node) -> float | None:
        return node.timeout_s

    def inputs(self, node: Node) -> Json:
        view = self.view(node)
        if node.reads is None:
            return view
        values = {path: lookup(view, path) for path in node.reads}
        return {path: deepcopy(value) for path, value in values.items() if value is not MISSING}

    def view(self, node: Node) -> Json:
        return self.combine(self.ancestors[node])

    def combine(self, nodes: Iterable[Node]) -> Json:
        state = deepcopy(self.request)
        for node in self.canonical(nodes):
            if node.wait and node in self.results:
                self.apply(state, self.results[node])
        return state

    def apply(self, state: Json, writes: Json) -> None:
        for path, value in deepcopy(writes).items():
            if path in self.reducers:
                value = self.fold(self.reducers[path], lookup(state, path), value)
            self.write(state, path, value)

    def fold(self, reducer: str, current: Any, value: Any) -> Any:
        return REDUCERS[reducer]([value] if current is MISSING else [current, value])

    def write(self, state: Json, path: str, value: Any) -> None:
        store(state, path, value)

    def blockers(self) -> list[Node]:
        return self.canonical(node for node in self.failed if node.required)

    def conflicts(self) -> list[tuple[Node, Node]]:
        writers = [node for node in self.results if node.wait]
        return [pair for pair in combinations(writers, 2) if self.in_conflict(*pair)]

    def in_conflict(self, first: Node, second: Node) -> bool:
        return self.unordered(first, second) and any(
            overlap(one, other) and not (one == other and one in self.reducers)
            for one in first.writes
            for other in second.writes
        )

    def satisfies_postconditions(self, state: Json) -> bool:
        return all(validator_of(schema).is_valid(state) for schema in self.postconditions)

    def stop_depth(self) -> int:
        failures = [self.depth[node] for node in self.blockers()]
        conflicts = [max(self.depth[node] for node in pair) for pair in self.conflicts()]
        return min(failures + conflicts)

    def committed_on_stop(self) -> Json:
        stop_depth = self.stop_depth()
        return self.combine(node for node in self.nodes if self.depth[node] < stop_depth)

    def cause(self) -> Node:
        return self.blockers()[0]

    async def decide(self) -> Json:
        if self.blockers():
            state = self.committed_on_stop()
            return {"decision": "blocked", "state": state, "cause": self.cause().id}
        if self.conflicts():
            return {"decision": "conflict", "state": self.committed_on_stop()}
        state = self.combine(self.nodes)
        if not self.satisfies_postconditions(state):
            return {"decision": "invalid", "state": self.request}
        await self.release(state)
        return {"decision": "released", "state": state}

    async def release(self, state: Json) -> None:
        await self.world.release(state)
