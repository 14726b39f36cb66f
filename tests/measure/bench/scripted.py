"""The test that a peer's user would write for a scripted case: its steps, and a hash assertion."""

import asyncio
from collections import Counter
from time import process_time

import orjson

from joincheck import StepFailed
from measure.bench.internals import tamper


def copy(value):
    return orjson.loads(orjson.dumps(value))


class HashTest:
    """All runs of the case must give one decision and one state."""

    def __init__(self, executor, scripted):
        self.failed_at = None
        self._executor, self._scripted, self._hashes = executor, scripted, set()

    async def run(self, pause):
        case, graph, answers = self._scripted
        world = ScriptedWorld(answers, case.graph.policy, pause)
        try:
            result = await self._executor(graph).run(copy(case.request), world)
            outcome = result["decision"], result.get("state")
            self._hashes.add(hash(orjson.dumps(outcome, option=orjson.OPT_SORT_KEYS)))
            assert len(self._hashes) == 1, "the result depends on the order"
        except Exception:
            self.failed_at = self.failed_at or process_time()
            raise
        finally:
            world.is_over = True


class ScriptedWorld:
    StepFailed = StepFailed
    saved = {}

    def __init__(self, answers, policy, pause):
        self.is_over = False
        self._answers, self._policy, self._pause = answers, policy, pause
        self._calls = Counter()

    async def call(self, node, inputs):
        answers = self._answers[node]
        answer = answers[min(self._calls[node], len(answers) - 1)]
        self._calls[node] += 1
        if answer.mutates_inputs:
            tamper(inputs)
        try:
            await self._work(answer)
        except asyncio.CancelledError:
            if self.is_over or not answer.ignores_cancel:
                raise
            await self._work(answer)
        if answer.act == "fail":
            raise StepFailed(node, copy(answer.writes))
        return copy(answer.writes)

    async def _work(self, answer):
        if answer.act == "hang":
            await asyncio.Future()
        if answer.delay_ms:
            await asyncio.sleep(answer.delay_ms / 1000)
        await self._pause()

    async def release(self, state, **options):
        await asyncio.sleep(0)

    def authorize(self, revision):
        return {"allowed": True, "latest": self._policy}

    def _ignore(self, *args, **options):
        pass

    on_cancel = on_redelivery = on_resolution = reserve = reconcile = _ignore
    open_hold = close_hold = record_late = emit = store_status = save = _ignore
