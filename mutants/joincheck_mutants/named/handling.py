"""Mistakes in running one node in place of another that failed."""

from dataclasses import replace

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Decision, Node
from joincheck_reference.values import State, Writes


class _Handling(FurtherMutant):
    features = {"handlers"}

    def handlers(self, node: Node) -> list[Node]:
        return [each for each in self.plan.order if each.handler and node.id in each.feeders]


class AHandlerRunsLikeFinally(_Handling):
    breaks = "handler-once"

    def is_skipped(self, node: Node) -> bool:
        return not node.handler and super().is_skipped(node)


class AHandlerHandlesItself(_Handling):
    breaks = "handler-once"
    subtle = True

    def attempts(self, node: Node) -> int:
        return super().attempts(node) + node.handler


class AHandlerRunsBeforeTheRetries(_Handling):
    breaks = "handler-once"
    features = {"handlers", "retries"}
    subtle = True

    async def attempt(self, node: Node) -> Writes:
        try:
            return await super().attempt(node)
        except self.world.StepFailed:
            for handler in self.handlers(node) if node.retries else ():
                await self.call(handler)
            raise


class AnErrorOutlivesItsLap(_Handling):
    breaks = "handler-once"
    features = {"handlers", "loops"}
    subtle = True

    def is_skipped(self, node: Node) -> bool:
        if node.handler and node.feeders[0] in self.succeeded:
            step = self.plan.nodes[node.feeders[0]].step
            return all(self.plan.nodes[name].step != step for name in self.failed)
        return super().is_skipped(node)


class ResumingRunsAHandlerAgain(_Handling):
    """The checkpoint has the error, and the handler's result under another key."""

    breaks = "handler-once"
    features = {"handlers", "pause"}
    subtle = True

    async def ask(self, question: Node) -> Writes:
        reply = await super().ask(question)
        for node in self.plan.order:
            if node.handler and node.id in self.succeeded and self.plan.unordered(node, question):
                await self.call(node)
        return reply


class AHandledErrorIsRaisedAtTheEnd(_Handling):
    breaks = "handled-error"

    def decide(self, state: State) -> Decision:
        decision = super().decide(state)
        return Decision.BLOCKED if self.failed else decision


class AHandledErrorCancelsItsSiblings(_Handling):
    breaks = "handled-error"
    subtle = True

    def fail(self, node: Node) -> None:
        super().fail(node)
        for other in self.plan.order:
            if self.plan.unordered(node, other):
                self.tasks[other.id].cancel()


class DependentsDoNotWaitForTheHandler(_Handling):
    breaks = "handled-error"

    async def dependencies(self, node: Node) -> None:
        plain = tuple(name for name in node.depends_on if not self.plan.nodes[name].handler)
        await super().dependencies(replace(node, depends_on=plain))


class AHandlersWritesAreDropped(_Handling):
    breaks = "handled-error"

    def succeed(self, node: Node, writes: Writes) -> None:
        super().succeed(node, {} if node.handler else writes)


class AHandlerOnlySwallowsTheError(_Handling):
    breaks = "handler-once"

    def is_skipped(self, node: Node) -> bool:
        return node.handler or super().is_skipped(node)
