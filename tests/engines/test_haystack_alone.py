"""Haystack fails no property. This shows what its adapter assumes."""

import asyncio
import os

import pytest

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "false"  # read on import
pytest.importorskip("haystack")

from haystack import Pipeline, SuperComponent, component
from haystack.components.joiners import BranchJoiner
from haystack.core.errors import PipelineConnectError


@component
class Step:
    @component.output_types(x=str)
    def run(self, x: str):
        return {"x": x}


def test_two_senders_to_one_input_are_refused():
    """Confirms that conflict-exact passes by the engine's own check."""
    pipeline = Pipeline()
    for name in "abc":
        pipeline.add_component(name, Step())
    pipeline.connect("a.x", "c.x")
    with pytest.raises(PipelineConnectError, match="cannot accept multiple inputs"):
        pipeline.connect("b.x", "c.x")


@component
class Logged:
    def __init__(self, log):
        self.log = log

    @component.output_types(x=str)
    def run(self, x: str):
        raise NotImplementedError

    @component.output_types(x=str)
    async def run_async(self, x: str):
        self.log.append("start")
        await asyncio.sleep(0)
        self.log.append("end")
        return {"x": x}


def test_the_worker_limit_does_not_reach_into_a_super_component():
    """Confirms that `subgraphs` and `max_parallel` are apart."""
    log, inner, outer = [], Pipeline(), Pipeline()
    for name in "ab":
        inner.add_component(name, Logged(log))
    outer.add_component("both", SuperComponent(inner, output_mapping={"a.x": "x"}))
    asyncio.run(outer.run_async({"x": ""}, concurrency_limit=1))
    assert log == ["start", "start", "end", "end"]


def test_a_greedy_input_runs_its_component_at_each_arrival():
    """Confirms that it is no `any_join`."""
    log, pipeline = [], Pipeline()
    for name in "abc":
        pipeline.add_component(name, Logged([]))
    pipeline.add_component("join", BranchJoiner(str))
    pipeline.add_component("next", Logged(log))
    for sender, receiver in [("a", "join"), ("b", "c"), ("c", "join"), ("join", "next")]:
        pipeline.connect(sender, receiver)
    asyncio.run(pipeline.run_async({"a": {"x": "a"}, "b": {"x": "b"}}, concurrency_limit=1))
    assert log.count("start") == 2
