"""One small executor, as a user's might change from commit to commit."""

import os

from joincheck.starters.starter import Starter as Sound


class SharesItsState(Sound):
    """Fails isolation."""

    async def run(self, request, world):
        class Sharing:
            StepFailed, release = world.StepFailed, world.release

            def call(self, node, inputs):
                return world.call(node, request if inputs == request else inputs)

        return await super().run(request, Sharing())


class BlamesNobody(Sound):
    """Fails stable-cause."""

    async def run(self, request, world):
        result = await super().run(request, world)
        return result | {"cause": "nobody"} if "cause" in result else result


class DoesBoth(BlamesNobody, SharesItsState):
    pass


class HidesItsState(Sound):
    """The commit properties become unsupported."""

    async def run(self, request, world):
        result = await super().run(request, world)
        return result if result["decision"] == "released" else {"decision": result["decision"]}


class FailsOnlyOnRare(Sound):
    """No directed or generated case has a node of this name."""

    async def run(self, request, world):
        if self.nodes[0]["id"] == "rare":
            raise RuntimeError("rare")
        return await super().run(request, world)


class BreaksDown(Sound):
    async def run(self, request, world):
        if len(self.nodes) > 2:
            raise SystemExit
        return await super().run(request, world)


class Counted(Sound):
    """Notes each process that runs it."""

    async def run(self, request, world):
        os.close(os.open(f"ran-in-{os.getpid()}", os.O_CREAT))
        return await super().run(request, world)
