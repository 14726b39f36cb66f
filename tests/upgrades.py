"""One small executor, as a user's might change from commit to commit."""

import os
import signal
import time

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


class PressesCtrlC(SharesItsState):
    """Interrupts its caller on meeting a node named `ctrl-c`, and then plays deaf."""

    async def run(self, request, world):
        if self.nodes[0]["id"] == "ctrl-c":
            try:
                os.kill(int(os.environ.get("CALLER", os.getpid())), signal.SIGINT)
                time.sleep(0.5)
            except KeyboardInterrupt:
                raise RuntimeError("this is no fault of the executor") from None
        return await super().run(request, world)


class KillsOneWorker(DoesBoth):
    """The first process to meet a graph of four nodes dies without a word."""

    async def run(self, request, world):
        if len(self.nodes) == 4 and not os.path.exists("killed"):  # noqa: PTH110
            os.close(os.open("killed", os.O_CREAT))
            os.kill(os.getpid(), signal.SIGKILL)
        return await super().run(request, world)


class Spins(Sound):
    async def run(self, request, world):
        while len(self.nodes) > 1:
            pass
        return await super().run(request, world)
