"""Supersteps that always finish, with each subgraph as a nested run."""

import asyncio

from controls.dynamic.engine import Engine, together


class SuperstepEngine(Engine):
    """It pauses and streams between supersteps, and runs a race's losers to their end.

    A step sees all earlier supersteps, not only its ancestors. To resume, the engine goes through
    them again, and finds their results in the journal.
    """

    async def advance(self):
        try:
            await self.run_graph(frozenset(self.plan.turns), set())
        finally:
            await self.cancel_tasks()

    def parts(self, keys):
        """The outermost subgraphs among these turns, and each other turn alone."""
        inner = [each for each in self.plan.subgraphs if each < keys]
        parts = (
            max((each for each in inner if key in each), key=len, default=frozenset([key]))
            for key in reversed(self.plan.turns)
            if key in keys
        )
        return list(dict.fromkeys(parts))

    def ready(self, part, done):
        turns = [self.plan.turns[key] for key in part]
        if part in self.plan.subgraphs:
            return all(turn.parents <= done | part for turn in turns)
        return turns[0].ready(done)

    async def run_graph(self, keys, done):
        waiting = self.parts(keys)
        while waiting and not self.journal.stopped():
            superstep = [part for part in waiting if self.ready(part, done)]
            waiting = [part for part in waiting if part not in superstep]
            await together(self.run_part(part, done) for part in superstep)
            self.save()
            self.stream()
            done = done.union(*superstep)

    async def run_part(self, part, done):
        if len(part) > 1:
            await self.run_graph(part, done)
            return
        (key,) = part
        if key in self.journal.settled:
            return
        turn = self.take(self.plan.turns[key], self.journal.state(done))
        if key in self.plan.waited:
            await turn
        else:
            self.journal.settled[key] = None  # so a pause ends a detached node for good
            self.tasks[key] = asyncio.create_task(turn)
