"""The caller's side of an engine: answering its questions, resuming it and cancelling it."""

import asyncio
import json

from controls.dynamic.admission import admit
from controls.dynamic.engine import Paused
from controls.dynamic.journal import Journal


class Run:
    """Drives an engine to a decision, and resumes it with whichever answers have come."""

    resumes_when = asyncio.FIRST_COMPLETED

    def __init__(self, engine, world):
        self.engine, self.world = engine, world
        self.graph = engine.plan.graph
        self.open = {}  # question: the call that will answer it
        self.interruption = None

    async def decide(self):
        work = asyncio.create_task(self.work())

        def interrupt(decision):
            if not self.interruption and work.cancel():
                self.interruption = decision

        self.world.on_cancel(lambda: interrupt("cancelled"))
        if deadline := self.graph.get("deadline_ms"):
            timer = asyncio.get_running_loop().call_later(deadline / 1000, interrupt, "blocked")
            work.add_done_callback(lambda _: timer.cancel())
        await asyncio.wait([work])
        if not work.cancelled():
            work.result()
        for call in self.open.values():
            call.cancel()
        return self.engine.journal.outcome(self.interruption)

    async def work(self):
        while True:
            self.world.store_status("running")
            try:
                return await self.engine.advance()
            except Paused:
                if self.engine.journal.stopped():
                    return None
            self.world.store_status("paused")
            await self.resume()

    async def resume(self):
        journal = self.engine.journal
        for question in self.to_tell([q for q in journal.questions if q not in journal.answers]):
            if question not in self.open:
                call = self.world.call(journal.questions[question], {})
                self.open[question] = asyncio.create_task(call)
        await asyncio.wait(self.open.values(), return_when=self.resumes_when)
        if self.graph["reload"]:
            journal = Journal(admit(self.graph), **json.loads(journal.serialise()))
            self.engine = type(self.engine)(journal, self.world)
        for question in [question for question, call in self.open.items() if call.done()]:
            journal.answers[question] = self.open.pop(question).result()["answer"]

    def to_tell(self, unanswered):
        return unanswered


class BatchRun(Run):
    """It resumes when every open question has its answer."""

    resumes_when = asyncio.ALL_COMPLETED


class SerialRun(Run):
    """It tells of one question at a time, the newest first."""

    def to_tell(self, unanswered):
        return unanswered[-1:]
