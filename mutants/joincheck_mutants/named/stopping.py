"""Mistakes in what a stopped run leaves behind."""

import asyncio

from joincheck_mutants.named.base import Mutant
from joincheck_reference import Decision, Node, interpreter, states
from joincheck_reference.values import State


class FailureEscapes(Mutant):
    breaks = "termination"

    def fail(self, node: Node) -> None:
        if node.required:
            raise self.world.StepFailed(node.id)
        super().fail(node)


class DependentsOfAFailureWaitForever(Mutant):
    breaks = "termination"

    def fail(self, node: Node) -> None:
        self.failed.append(node.id)

    async def dependencies(self, node: Node) -> None:
        await super().dependencies(node)
        failures = interpreter.required_failures(self.plan, self.endings)
        if any(each.id in node.depends_on for each in failures):
            await asyncio.Event().wait()


class OptionalFailureBlocks(Mutant):
    breaks = "final-state"

    def decide(self, state: State) -> Decision:
        waited_for = any(node.id in self.failed for node in self.awaited())
        return Decision.BLOCKED if waited_for else super().decide(state)


class LeavesSiblingsRunning(Mutant):
    breaks = "quiescence"

    def cancel_nodes(self) -> None:
        pass


class LeavesDetachedNodesRunning(Mutant):
    breaks = "quiescence"
    subtle = True

    def cancel_nodes(self) -> None:
        for node in self.awaited():
            self.tasks[node.id].cancel()


class LetsRetriesRunOn(Mutant):
    breaks = "quiescence"
    subtle = True

    def cancel_nodes(self) -> None:
        for node in self.plan.order:
            if node.depends_on or not node.retries:
                self.tasks[node.id].cancel()


class CommitsNodeByNode(Mutant):
    breaks = "group-commit"

    def committed(self) -> State:
        clash = interpreter.realised_conflicts(self.plan, self.endings)
        return self.combine() if self.cause() and not clash else self.request


class CommitsTheFirstOfAConflict(Mutant):
    breaks = "group-commit"

    def committed(self) -> State:
        for pair in interpreter.realised_conflicts(self.plan, self.endings):
            return states.state_after(self.plan, self.request, self.endings, [pair.outer])
        return self.request


class CommitsWhatFinishedBelowTheFailure(Mutant):
    """Rolls back the failed node's depth, and forgets that another branch has gone deeper."""

    breaks = "group-commit"
    subtle = True

    def committed(self) -> State:
        if (cause := self.cause()) is None or self.plan.conflicts:
            return self.request
        others = (n for n in self.awaited() if self.plan.depth[n.id] != self.plan.depth[cause])
        return states.state_after(self.plan, self.request, self.endings, others)


class BlamesTheFirstToFail(Mutant):
    breaks = "stable-cause"
    subtle = True

    async def run_nodes(self) -> None:
        await super().run_nodes()
        await asyncio.gather(*(self.tasks[n.id] for n in self.awaited()), return_exceptions=True)

    def cause(self) -> str | None:
        required = {node.id for node in self.plan.order if node.required}
        return next((name for name in self.failed if name in required), None)


class BlamesAnOptionalNode(Mutant):
    breaks = "stable-cause"

    def cause(self) -> str | None:
        return self.failed[0] if super().cause() else None


class BlamesTheFirstNode(Mutant):
    breaks = "stable-cause"

    def cause(self) -> str | None:
        return super().cause() and self.plan.order[0].id
