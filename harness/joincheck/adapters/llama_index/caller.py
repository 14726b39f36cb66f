"""The caller's side of a run: reads its stream, and answers its questions."""

import asyncio
import json
from collections.abc import Callable

from workflows import Context, Workflow
from workflows.handler import WorkflowHandler

from joincheck import World
from joincheck.adapters.llama_index.events import Answer, Chunk, Question, edge

A_MOMENT = 0.001


class Caller:
    def __init__(self, handler: WorkflowHandler, world: World) -> None:
        self.handler, self._world = handler, world
        self._answers: asyncio.Queue[Answer | None] = asyncio.Queue()
        """`None` comes when the stream has ended."""
        self._asking: list[asyncio.Task[None]] = []

    async def attend(self, fresh: Callable[[], Workflow] | None) -> None:
        """Until the run ends. With `fresh`, each resumption is on a new workflow."""
        listening = asyncio.create_task(self._listen())
        while answers := await self._next_answers(settled=fresh is not None):
            if fresh:
                listening.cancel()
                await self._reload(fresh())
                listening = asyncio.create_task(self._listen())
            for answer in answers:
                self.handler.ctx.send_event(answer)
        await listening

    async def _next_answers(self, settled: bool) -> list[Answer]:
        came = [await self._answers.get()]
        if settled and came[0] is not None:
            # A snapshot in the very instant in which a step ends or an answer is sent may miss it.
            await asyncio.sleep(A_MOMENT)
        came += (self._answers.get_nowait() for _ in range(self._answers.qsize()))
        answers = [each for each in came if each is not None]
        return answers if len(answers) == len(came) else []

    async def _reload(self, workflow: Workflow) -> None:
        snapshot = json.dumps(self.handler.ctx.to_dict())
        await self.handler.cancel_run()
        self.handler = workflow.run(ctx=Context.from_dict(workflow, json.loads(snapshot)))

    async def _listen(self) -> None:
        async for event in self.handler.stream_events():
            if isinstance(event, Chunk):
                self._world.emit(event.node, event.writes)
            elif isinstance(event, Question):
                self._asking.append(asyncio.create_task(self._ask(event)))
        self._answers.put_nowait(None)

    async def _ask(self, asked: Question) -> None:
        reply = await self._world.call(asked.question, {})
        kind = edge(asked.answer_edge, Answer)
        self._answers.put_nowait(asked.relayed(kind, question=asked.question, **reply))
