"""Each engine with a way to resume it, to release and to store its status."""

import asyncio
import json

from controls.dynamic.admission import admit, can_conflict
from controls.dynamic.dataflow import DrainingEngine, InterruptingEngine, LingeringEngine
from controls.dynamic.journal import Journal
from controls.dynamic.run import BatchRun, Run, SerialRun
from controls.dynamic.supersteps import SuperstepEngine

FEATURES = {
    *("nested_paths", "projection", "reducers", "postconditions", "optional", "detached"),
    *("timeouts", "retries", "max_parallel", "admission", "loops", "cancel", "deletes"),
    *("map", "subgraphs", "any_join", "handlers", "streaming", "pause", "reload"),
    *("reuse", "overlap", "status"),
}


class Adapter:
    def __init__(self, graph):
        self.graph, self.plan = graph, admit(graph)

    async def run(self, request, world):
        if self.plan is None:
            world.store_status("invalid")
            return {"decision": "invalid"}
        return await self.execute(request, world)


class Suspending(Adapter):
    """Its checkpoint outlives a crash too."""

    features = FEATURES | {"restart"}

    async def execute(self, request, world):
        durable = self.graph["durable"]
        saved = world.saved if durable else {}
        if not (outcome := saved.get("outcome")):
            facts = json.loads(saved["checkpoint"]) if saved else {"request": request}
            outcome = await Run(SuperstepEngine(Journal(self.plan, **facts), world), world).decide()
            if outcome["decision"] == "released":
                await world.release(outcome["state"], **({"key": "run"} if durable else {}))
            if durable:
                world.save("outcome", outcome)
        world.store_status(outcome["decision"])
        return outcome


class Interrupting(Adapter):
    """It stores its decision before release, and streams after it."""

    features = FEATURES | {"deadline"}

    async def execute(self, request, world):
        run = SerialRun(InterruptingEngine(Journal(self.plan, request=request), world), world)
        outcome = await run.decide()
        world.store_status(outcome["decision"])
        if outcome["decision"] == "released":
            await world.release(outcome["state"])
            run.engine.stream()
        return outcome


class Lingering(Adapter):
    """It releases by returning, and stores its decision a second later."""

    features = FEATURES - {"reload"} | {"deadline"}

    async def execute(self, request, world):
        engine = LingeringEngine(Journal(self.plan, request=request), world)
        outcome = await Run(engine, world).decide()
        if outcome["decision"] != "released":
            await engine.cancel_tasks()
        asyncio.get_running_loop().call_later(1, world.store_status, outcome["decision"])
        return outcome


class Draining(Adapter):
    """It refuses a graph that could conflict, and streams just before release."""

    features = FEATURES | {"deadline"}

    async def execute(self, request, world):
        if can_conflict(self.plan):
            outcome = {"decision": "conflict", "state": request}
        else:
            run = BatchRun(DrainingEngine(Journal(self.plan, request=request), world), world)
            outcome = await run.decide()
            if outcome["decision"] == "released":
                run.engine.stream()
                await world.release(outcome["state"])
        world.store_status(outcome["decision"])
        return outcome
