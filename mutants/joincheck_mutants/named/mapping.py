"""Mistakes in running a node once for each item of a list."""

import asyncio
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, nullcontext

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Node, mapping, parts
from joincheck_reference.mapping import ITEM
from joincheck_reference.model import Kind
from joincheck_reference.paths import ABSENT
from joincheck_reference.values import Json, Writes, same


class _Mapping(FurtherMutant):
    features = {"map"}

    def item(self, node: Node) -> Json:
        return parts.own_item(self.plan, self.request, self.endings, node)

    def items(self, part: Node) -> list[Node]:
        """Those of the same map that its list has."""
        own = (e for e in self.plan.order if e.kind is Kind.ITEM and e.owner == part.owner)
        return [each for each in own if self.item(each) is not ABSENT]

    def in_order(self, collector: Node, items: Iterable[Node]) -> Writes:
        places = (each.index for each in self.items(collector))
        results = (self.succeeded[each.id] for each in items)
        by_index = dict(zip(places, results, strict=True))
        return mapping.collected(collector, self.view(collector), by_index)


class _Collecting(_Mapping):
    def reshaped(self, results: list[Json]) -> Json:
        raise NotImplementedError

    def collect(self, node: Node) -> Writes:
        return {path: self.reshaped(each) for path, each in super().collect(node).items()}


class ItemsShareTheLoopVariable(_Mapping):
    breaks = "map-items"

    def extra_inputs(self, node: Node) -> Json:
        return super().extra_inputs(self.items(node)[-1])


class TasksAreKeyedByTheirItem(_Mapping):
    breaks = "map-items"
    subtle = True

    async def perform(self, node: Node) -> None:
        equal = (each for each in self.items(node) if same(self.item(each), self.item(node)))
        first = next(equal, node) if node.index else node
        if first is node:
            await super().perform(node)
        else:
            await self.tasks[first.id]
            self.succeed(node, self.succeeded[first.id])


class AFalsyItemIsNotPassedOn(_Mapping):
    breaks = "map-items"
    subtle = True

    def extra_inputs(self, node: Node) -> Json:
        return {key: value for key, value in super().extra_inputs(node).items() if value}


class ItemsComeFromTheRequest(_Mapping):
    breaks = "map-items"

    def extra_inputs(self, node: Node) -> Json:
        stale = mapping.item_at(self.request, node.map["over"], node.index)
        return super().extra_inputs(node) if stale is ABSENT else {ITEM: stale}


class ARetryRepeatsFinishedItems(_Mapping):
    breaks = "map-items"
    features = {"map", "retries"}
    subtle = True

    async def attempt(self, node: Node) -> Writes:
        try:
            return await super().attempt(node)
        except self.world.StepFailed:
            for each in self.items(node) if node.retries else ():
                if each.id in self.succeeded:
                    await self.call(each)
            raise


class ResultsAreListedAsTheyArrive(_Mapping):
    breaks = "map-order"

    def collect(self, node: Node) -> Writes:
        arrived = (self.plan.nodes[name] for name in self.succeeded if name in node.depends_on)
        return self.in_order(node, arrived)


class ResultsAreSortedByTheirItem(_Mapping):
    breaks = "map-order"
    subtle = True

    def collect(self, node: Node) -> Writes:
        return self.in_order(node, sorted(self.items(node), key=lambda e: str(self.item(e))))


class ARetriedItemGoesToTheBack(_Mapping):
    breaks = "map-order"
    features = {"map", "retries"}
    subtle = True
    dispatched: tuple[str, ...] = ()

    async def call(self, node: Node) -> Writes:
        self.dispatched += (node.id,)
        return await super().call(node)

    def collect(self, node: Node) -> Writes:
        items = sorted(self.items(node), key=lambda each: self.dispatched.count(each.id))
        return self.in_order(node, items)


class AnEmptyMapNeverArrives(_Mapping):
    """Its last item to finish is what wakes its dependents."""

    breaks = "map-join"

    async def perform(self, node: Node) -> None:
        if node.kind is Kind.COLLECTOR and not self.items(node):
            await asyncio.Event().wait()
        await super().perform(node)


class AJoinCountsOnlyPlainBranches(_Mapping):
    breaks = "map-join"
    subtle = True

    async def dependencies(self, node: Node) -> None:
        plain = [name for name in node.depends_on if not self.plan.nodes[name].map]
        for name in plain or node.depends_on:
            await self.tasks[name]


class ASingleResultIsUnwrapped(_Collecting):
    breaks = "map-join"
    subtle = True

    def reshaped(self, results: list[Json]) -> Json:
        return results[0] if len(results) == 1 else results


class ResultsAreFlattened(_Collecting):
    breaks = "map-join"

    def reshaped(self, results: list[Json]) -> Json:
        return [e for each in results for e in (each if isinstance(each, list) else [each])]


class ItemsTakeNoWorker(_Mapping):
    breaks = "map-join"
    features = {"map", "max_parallel"}

    def slot(self, node: Node) -> AbstractAsyncContextManager[object]:
        return nullcontext() if node.index else super().slot(node)
