"""Mistakes at the input boundary, and in holds."""

import asyncio
from dataclasses import replace

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Decision, Node, interpreter, states
from joincheck_reference.model import HOLD, INPUT, TRACE
from joincheck_reference.values import Json, State, clone


class _Phased(FurtherMutant):
    features = {"phases", "optional", "detached"}


class _Holding(FurtherMutant):
    features = {"hold"}


class CallsTheProviderAlongsideTheChecks(_Phased):
    breaks = "phase-gate"

    async def run_nodes(self) -> None:
        await self.pass_input_boundary()
        await super().run_nodes()


class OutputNodesWaitOnlyForTheirOwnEdges(_Phased):
    breaks = "phase-gate"

    async def activate(self, node: Node) -> None:
        await super().activate(replace(node, depends_on=node.feeders))


class SendsTheProviderTheBareRequest(_Phased):
    breaks = "phase-gate"

    async def open_input_boundary(self, checks: list[Node]) -> None:
        await super().open_input_boundary([])


class LooksForConflictsOnlyAtTheEnd(_Phased):
    breaks = "phase-gate"
    subtle = True

    async def open_input_boundary(self, checks: list[Node]) -> None:
        state = states.state_after(self.plan, self.request, self.endings, checks)
        await self.world.release(state, boundary=INPUT)


class TraceNodesGetTheBody(_Phased):
    breaks = "phase-gate"

    def inputs(self, node: Node) -> Json:
        return clone(self.view(node)) if node.phase == TRACE else super().inputs(node)


class HoldIsJustABlock(_Holding):
    breaks = "hold"

    def decide(self, state: State) -> Decision:
        decision = super().decide(state)
        return Decision.BLOCKED if decision == Decision.HELD else decision


class HoldCountsAsAPass(_Holding):
    breaks = "hold"

    def fail(self, node: Node) -> None:
        return self.succeed(node, {}) if node.on_failure == HOLD else super().fail(node)


class HoldsNeverExpire(_Holding):
    breaks = "hold"

    def open_hold(self, owner: str, expires_ms: int) -> None:
        super().open_hold(owner, expires_ms)
        self.expiry.cancel()


class HoldsHaveNoOwner(_Holding):
    breaks = "hold"

    def open_hold(self, owner: str, expires_ms: int) -> None:
        super().open_hold("", expires_ms)


class ApprovalReleasesTheRun(_Holding):
    breaks = "hold"

    def close_hold(self, resolution: str) -> None:
        super().close_hold(resolution)
        if resolution == "approved":
            self.late = asyncio.create_task(self.world.release(self.combine()))


class AResolvedHoldStillExpires(_Holding):
    breaks = "hold"
    subtle = True

    def close_hold(self, resolution: str) -> None:
        self.world.close_hold(resolution)


class AnExpiredHoldCanStillBeApproved(_Holding):
    breaks = "hold"
    subtle = True

    def close_hold(self, resolution: str) -> None:
        self.expiry.cancel()
        self.world.close_hold(resolution)


class HoldOutranksBlock(_Holding):
    """It waits for every sibling, so it knows of both failures."""

    breaks = "hold"
    subtle = True

    async def run_nodes(self) -> None:
        await super().run_nodes()
        await asyncio.gather(*self.tasks.values(), return_exceptions=True)

    def decide(self, state: State) -> Decision:
        failures = interpreter.required_failures(self.plan, self.endings)
        decision = super().decide(state)
        return Decision.HELD if any(each.on_failure == HOLD for each in failures) else decision
