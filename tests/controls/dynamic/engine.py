"""One node's turn: questions, items, attempts and handler. Subclasses decide when it comes."""

import asyncio
import contextlib
import copy

from controls.dynamic.state import lookup, project


class Paused(Exception):
    """The turn needs an answer. Taken again, it goes on from what the journal holds."""


async def together(coroutines):
    """Like gather, but a pause waits for the others."""
    results = await asyncio.gather(*coroutines, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


def pick(results, path):
    if isinstance(results, list):
        return [pick(each, path) for each in results]
    return results[path]


class Engine:
    backoff = 0

    def __init__(self, journal, world):
        self.journal, self.plan, self.world = journal, journal.plan, world
        limit = self.plan.graph["max_parallel"]
        self.workers = asyncio.Semaphore(limit) if limit else contextlib.nullcontext()
        self.tasks = {}
        self.changed = asyncio.Event()

    async def advance(self):
        """Run until there is a decision, or raise Paused."""
        raise NotImplementedError

    def save(self):
        if self.plan.graph.get("durable"):
            self.world.save("checkpoint", self.journal.serialise())

    def stream(self):
        for name, writes in self.journal.take_chunks():
            self.world.emit(name, copy.deepcopy(writes))

    async def cancel_tasks(self):
        for task in self.tasks.values():
            task.cancel()
        await asyncio.gather(*self.tasks.values(), return_exceptions=True)
        self.tasks.clear()

    async def take(self, turn, state):
        journal, result = self.journal, None
        if journal.due(turn):
            for spec in turn.specs:
                if spec["handler"]:
                    self.save()
                writes = await self.perform(turn, spec, project(state, spec["reads"]))
                if writes is not None:
                    result = {"writes": writes, "deletes": spec["deletes"]}
                    break
            if result is None and turn.spec["required"]:
                return
        journal.settled[turn.key] = result if turn.spec["wait"] else None

    async def perform(self, turn, spec, inputs):
        """What the node wrote, or None if it failed."""
        if not spec["map"]:
            return await self.activate(turn, spec, [], inputs)

        async def spread(value, index):
            if len(index) == len(spec["map"]["max_items"]):
                return await self.activate(turn, spec, index, {**inputs, "(item)": value})
            parts = await self.each_item(lambda i, item: spread(item, [*index, i]), value)
            return None if None in parts else parts

        results = await spread(lookup(self.journal.state(turn.ancestors), spec["map"]["over"]), [])
        return None if results is None else {path: pick(results, path) for path in spec["writes"]}

    async def each_item(self, run_item, items):
        return await together(run_item(position, item) for position, item in enumerate(items))

    async def activate(self, turn, spec, index, inputs):
        name = spec["id"] + "".join(f"[{i}]" for i in index)
        record = self.journal.calls.setdefault(
            f"{name}@{turn.lap}", {"failures": 0, "writes": None}
        )
        if spec["asks"]:
            answers = [await self.ask(f"{name}?{n + 1}", turn.lap) for n in range(spec["asks"])]
            inputs = {**inputs, "(answers)": answers}
        while record["writes"] is None and record["failures"] <= spec["retries"]:
            if record["failures"] and self.backoff:
                await asyncio.sleep(self.backoff)
            async with self.workers if spec["wait"] else contextlib.nullcontext():
                record["writes"] = await self.attempt(name, inputs, spec["timeout_ms"])
            record["failures"] += record["writes"] is None
        if record["writes"] is None and spec["required"] and spec is turn.specs[-1]:
            self.journal.failed.append([turn.key, index, name])
            self.changed.set()
        return record["writes"]

    async def ask(self, name, lap):
        question = f"{name}@{lap}"
        if question not in self.journal.answers:
            self.journal.questions[question] = name
            self.changed.set()
            raise Paused
        return self.journal.answers[question]

    async def attempt(self, name, inputs, timeout_ms):
        async def call():
            with contextlib.suppress(self.world.StepFailed):
                return await self.world.call(name, copy.deepcopy(inputs))

        task = asyncio.create_task(call())
        try:
            done, _ = await asyncio.wait([task], timeout=timeout_ms and timeout_ms / 1000)
        finally:
            task.cancel()
        return task.result() if done else None
