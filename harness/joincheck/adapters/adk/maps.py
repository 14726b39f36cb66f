"""A map as a parallel worker, between a node that lists the items and one that stores results."""

from collections.abc import AsyncGenerator
from inspect import signature
from typing import Any

from google.adk import workflow
from google.adk.agents.context import Context
from google.adk.workflow import START, BaseNode, FunctionNode, Node, Workflow

from joincheck.adapters.adk.state import encode
from joincheck.adapters.wiring import identifier
from joincheck_reference.mapping import ITEM, item_name

FORMS = ["decorator", "subclass"]
if "max_parallel_workers" in signature(workflow.node).parameters:
    FORMS.append("two-at-a-time")


def mapped(name: str, node: dict[str, Any], each: list[BaseNode], form: str) -> list[BaseNode]:
    """Nodes to run one after another, given those that each item runs."""
    depth = len(node["map"]["max_items"])

    def named(value: Any, index: tuple[int, ...]) -> Any:
        if len(index) == depth:  # ADK does not tell an item its index
            return {"name": item_name(node["id"], index), ITEM: value}
        return [named(item, (*index, position)) for position, item in enumerate(value)]

    async def spread(ctx: Context) -> Any:
        return named(ctx.state[identifier(node["map"]["over"])], ())

    async def store(ctx: Context, node_input: Any) -> bool:
        ctx.state.update(encode({key: _column(node_input, key) for key in node["writes"]}))
        return True

    worker = each[0] if len(each) == 1 else Workflow(name=name, edges=[(START, *each)])
    for _ in range(depth):
        worker = _worker(worker, form)
    return [
        FunctionNode(func=spread, name=f"spread_{name}"),
        worker,
        FunctionNode(func=store, name=f"store_{name}"),
    ]


def _worker(item: BaseNode, form: str) -> BaseNode:
    if form == "subclass":
        return _Each(name=item.name, item=item, parallel_worker=True, rerun_on_resume=True)
    limit: dict[str, Any] = {"max_parallel_workers": 2} if form == "two-at-a-time" else {}
    worker: BaseNode = workflow.node(item, parallel_worker=True, **limit)
    return worker


class _Each(Node):
    item: BaseNode

    async def run_node_impl(self, *, ctx: Context, node_input: Any) -> AsyncGenerator[Any, None]:
        yield await ctx.run_node(self.item, node_input)


def _column(results: Any, key: str) -> Any:
    """What the items wrote to one key. Anything else that ADK lists is left for all to see."""
    if isinstance(results, list):
        return [_column(each, key) for each in results]
    return results[key] if isinstance(results, dict) else results
