"""Engines that start each node as soon as it can, on its view alone. Subgraphs are inlined."""

import asyncio
import contextlib

from controls.dynamic.engine import Engine, Paused


class DataflowEngine(Engine):
    def __init__(self, journal, world):
        super().__init__(journal, world)
        self.losers = {}  # turn: the any-join that started without it

    def settled_for(self, key=None):
        """What this turn need not wait for. Losers wait for others of their own race."""
        excused = {each for each, join in self.losers.items() if join != self.losers.get(key)}
        return excused.union(self.journal.settled)

    def complete(self):
        return self.plan.waited <= self.settled_for()

    def busy(self):
        waited = self.plan.waited - self.settled_for()
        return any(not task.done() for key, task in self.tasks.items() if key in waited)

    def start_ready(self):
        for key, turn in self.plan.turns.items():
            if key in self.tasks or key in self.journal.settled:
                continue
            if turn.ready(self.settled_for(key)):
                if turn.spec["any_join"]:
                    for loser in self.plan.race(turn).difference(self.journal.settled):
                        self.lose(loser, key)
                self.tasks[key] = asyncio.create_task(self.run_turn(turn))
                self.tasks[key].add_done_callback(lambda _: self.changed.set())

    async def run_turn(self, turn):
        with contextlib.suppress(Paused):
            await self.take(turn, self.journal.state(turn.ancestors))

    async def next_change(self):
        await self.changed.wait()
        self.changed.clear()
        for task in self.tasks.values():
            if task.done() and not task.cancelled():
                task.result()


class InterruptingEngine(DataflowEngine):
    """It cancels a race's losers, and everything at a failure or a new question."""

    def lose(self, key, join):
        self.journal.settled[key] = None
        if key in self.tasks:
            self.tasks[key].cancel()

    async def advance(self):
        asked = len(self.journal.questions)
        try:
            while not (self.journal.stopped() or self.complete()):
                self.start_ready()
                if len(self.journal.questions) > asked or not self.busy():
                    raise Paused
                await self.next_change()
        finally:
            await self.cancel_tasks()


class LingeringEngine(DataflowEngine):
    """It streams at once, works on while a question is open, and awaits a failure's siblings.

    A race's losers run on, beside the next lap and after release.
    """

    backoff = 0.02

    def lose(self, key, join):
        self.losers.setdefault(key, join)

    async def ask(self, name, lap):
        return (await self.world.call(name, {}))["answer"]

    async def advance(self):
        while not (self.journal.stopped() or self.complete()):
            self.start_ready()
            await self.next_change()
            self.stream()
        while self.busy():
            await self.next_change()


class DrainingEngine(DataflowEngine):
    """It runs all that it can before it pauses or stops, a race's losers too.

    The items of a map run one at a time, the last first.
    """

    def lose(self, key, join):
        pass

    async def each_item(self, run_item, items):
        results = []
        for position in reversed(range(len(items))):
            results.insert(0, await run_item(position, items[position]))
            if results[0] is None:
                break
        return results

    async def advance(self):
        try:
            self.start_ready()
            while self.busy():
                await self.next_change()
                self.start_ready()
        finally:
            await self.cancel_tasks()
        if not self.complete():
            raise Paused
