"""Mistakes in asking the caller, and in going on with the answer."""

import asyncio

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Node, states
from joincheck_reference.pausing import ANSWERS
from joincheck_reference.values import Json, Writes, freeze


class _Pausing(FurtherMutant):
    features = {"pause"}

    def finished(self) -> list[Node]:
        return [node for node in self.plan.order if node.id in self.succeeded and not node.part]


class _Reloading(_Pausing):
    features = {"pause", "reload"}


class _ForgetfulJoins(_Pausing):
    """A join waits for ever for an arrival that it has forgotten."""

    has_forgotten: frozenset[str] = frozenset()

    def forget_arrivals(self) -> None:
        for node in self.plan.order:
            if 0 < len(self.succeeded.keys() & node.depends_on) < len(node.depends_on):
                self.has_forgotten |= {node.id}

    async def perform(self, node: Node) -> None:
        if node.id in self.has_forgotten:
            await asyncio.Event().wait()
        await super().perform(node)


class AnswersAreMatchedByPosition(_Pausing):
    breaks = "pause-answer"

    def prepare(self) -> None:
        super().prepare()
        self.waiting: list[asyncio.Future[Writes]] = []

    async def ask(self, question: Node) -> Writes:
        self.waiting.append(own := asyncio.Future[Writes]())
        reply = await super().ask(question)
        self.waiting.pop(0).set_result(reply)
        return await own


class OneAnswerResumesEveryOpenQuestion(_Pausing):
    breaks = "pause-answer"

    def prepare(self) -> None:
        super().prepare()
        self.open: set[asyncio.Task[Writes]] = set()

    async def ask(self, question: Node) -> Writes:
        self.open.add(own := asyncio.create_task(super().ask(question)))
        own.add_done_callback(self.open.discard)
        await asyncio.sleep(0)
        return await next(asyncio.as_completed(self.open | {own}))


class TheLatestAnswerReplacesTheOthers(_Pausing):
    breaks = "pause-answer"
    subtle = True

    def extra_inputs(self, node: Node) -> Json:
        return {ANSWERS: super().extra_inputs(node)[ANSWERS][-1:] * node.asks}


class AnAnswerOutlivesItsLap(_Pausing):
    breaks = "pause-answer"
    features = {"pause", "loops"}
    subtle = True

    async def ask(self, question: Node) -> Writes:
        return self.succeeded.get(question.step) or await super().ask(question)


class ARetryAsksAgain(_Pausing):
    breaks = "pause-answer"
    features = {"pause", "retries"}
    subtle = True

    async def attempt(self, node: Node) -> Writes:
        try:
            return await super().attempt(node)
        except self.world.StepFailed:
            if node.asks and node.retries:
                await self.ask(self.plan.nodes[node.depends_on[0]])
            raise


class ResumingRunsFinishedSiblingsAgain(_Pausing):
    breaks = "pause-resume"

    async def ask(self, question: Node) -> Writes:
        reply = await super().ask(question)
        for node in self.finished():
            if self.plan.unordered(node, question):
                await self.call(node)
        return reply


class APauseEmptiesHalfFilledJoins(_ForgetfulJoins):
    breaks = "pause-resume"
    subtle = True

    def resume(self, question: Node, reply: Writes) -> None:
        self.forget_arrivals()
        super().resume(question, reply)


class ResumingFoldsEarlierWritesInAgain(_Pausing):
    """It takes the state at the pause for the request, and replays the results onto it."""

    breaks = "pause-resume"
    features = {"pause", "reducers"}

    def resume(self, question: Node, reply: Writes) -> None:
        self.request = states.state_before(self.plan, self.request, self.endings, question)
        super().resume(question, reply)


class ASubgraphResumesAtItsStart(_Pausing):
    breaks = "pause-resume"
    features = {"pause", "subgraphs"}

    async def ask(self, question: Node) -> Writes:
        reply = await super().ask(question)
        for node in self.finished():
            if any({node.id, question.owner} <= set(e["nodes"]) for e in self.graph.subgraphs):
                await self.call(node)
        return reply


class TheCheckpointOmitsHalfFilledJoins(_ForgetfulJoins, _Reloading):
    breaks = "reload-result"
    subtle = True

    def checkpoint(self) -> bytes:
        self.forget_arrivals()
        return super().checkpoint()


class TheCheckpointOmitsTheRequest(_Reloading):
    breaks = "reload-result"

    def checkpoint(self) -> bytes:
        self.request = {}
        return super().checkpoint()


class TheCheckpointOmitsFalsyValues(_Reloading):
    breaks = "reload-result"
    subtle = True

    def checkpoint(self) -> bytes:
        results = self.succeeded.items()
        return freeze({name: {p: v for p, v in each.items() if v} for name, each in results})


class TheCheckpointOmitsSiblings(_Reloading):
    """It holds the state as the node that asks sees it."""

    breaks = "reload-result"

    def resume(self, question: Node, reply: Writes) -> None:
        for node in self.finished() if self.graph.reload else ():
            if self.plan.unordered(node, question):
                self.succeeded[node.id] = {}
        super().resume(question, reply)
