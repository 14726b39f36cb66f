"""A graph as a `Workflow`, and each subgraph as a `WorkflowExecutor` with a state of its own."""

import sys
from collections import defaultdict
from inspect import signature
from typing import Any

from agent_framework import Executor, Workflow, WorkflowBuilder, WorkflowExecutor, observability

from joincheck.adapters.agent_framework import executors
from joincheck.adapters.chunks import chunk_key, gated_wires
from joincheck.adapters.stream_gates import has_checks
from joincheck.adapters.wiring import RELEASE, Wiring

NAME = "graph"
START = "start"
FORWARDS_CHUNKS = "intermediate_output_from" in signature(WorkflowBuilder).parameters

if hasattr(observability, "disable_instrumentation"):  # it is off in releases without this
    observability.disable_instrumentation()


def build(graph: dict[str, Any]) -> Workflow:
    return _Drawing(graph, graph, executors.Release(RELEASE, graph["state_keys"])).workflow()


class _Drawing:
    """The executors and edges of one workflow, for `graph`, which is `whole` or a subgraph."""

    def __init__(self, whole: dict[str, Any], graph: dict[str, Any], last: Executor) -> None:
        self.whole, self.nested, self.wiring = whole, graph is not whole, Wiring(graph)
        gates, self.wires = (
            ({}, self.wiring.wires) if self.nested else gated_wires(graph, self.wiring)
        )
        self.keys, self.forms = graph["state_keys"], graph["forms"]
        self.edges: list[tuple[Executor, Executor]] = []
        self.inlets = {
            **{cycle.router: executors.Router(cycle, self.keys) for cycle in self.wiring.cycles},
            **{cycle.exit: executors.Pass(cycle.exit) for cycle in self.wiring.cycles},
            **{name: executors.Gate(name, node) for name, node in gates.items()},
            RELEASE: last,
        }
        self.outlets = dict(self.inlets)
        for name, node in self.wiring.steps.items():
            draw = self._subgraph if "graph" in node else self._step
            self.inlets[name], self.outlets[name] = draw(name, node)

    def workflow(self) -> Workflow:
        # A subgraph's state stays from lap to lap, so deletions have to be carried into it.
        deletes = [key for node in self.whole["nodes"] for key in node["deletes"]]
        start = executors.Start(START, deletes if self.nested else [], self.wiring.cycles)
        gates = [each for each in self.outlets.values() if isinstance(each, executors.Gate)]
        outputs: dict[str, Any] = {
            "output_from": [self.inlets[RELEASE]],
            "intermediate_output_from": gates,
        }
        builder = WorkflowBuilder(
            name=NAME,
            start_executor=start,
            max_iterations=sys.maxsize,
            **(outputs if self.nested and gates else {}),
        )
        for source, target in self.edges:
            builder.add_edge(source, target)
        self._wire(builder, start)
        for cycle in self.wiring.cycles:
            router = self.outlets[cycle.router]
            for entry in cycle.entries:
                builder.add_edge(router, self.inlets[entry], lambda again: again)
            builder.add_edge(router, self.inlets[cycle.exit], lambda again: not again)
        return builder.build()

    def _wire(self, builder: WorkflowBuilder, start: Executor) -> None:
        forks = defaultdict[Executor, list[Executor]](list)
        for names, name in self.wires:
            sources = [self.outlets[each] for each in names] or [start]
            if len(sources) > 1:
                builder.add_fan_in_edges(sources, self.inlets[name])
            else:
                forks[sources[0]].append(self.inlets[name])
        for source, targets in forks.items():
            if len(targets) > 1 and self.forms["graph"] == "fan-out":
                builder.add_fan_out_edges(source, targets)
            else:
                for target in targets:
                    builder.add_edge(source, target)

    def _step(self, name: str, node: dict[str, Any]) -> tuple[Executor, Executor]:
        """The executors that lead into it and out of it."""
        step = (executors.AskingStep if node["asks"] else executors.Step)(name, self.keys, node)
        if node["stream"] != "chunk" or has_checks(self.whole):
            return step, step
        gate = executors.Gate(f"send_{name}", node["id"])
        self.edges.append((step, gate))
        return step, gate

    def _subgraph(self, name: str, node: dict[str, Any]) -> tuple[Executor, Executor]:
        members = node["graph"]["nodes"]
        chunks = [chunk_key(each["id"]) for each in members if each["stream"] == "chunk"]
        output = executors.Output(RELEASE, [*node["writes"], *node["deletes"], *chunks])
        child = _Drawing(self.whole, node["graph"], output).workflow()
        propagated = self.forms["subgraphs"] == "propagated"
        subgraph = WorkflowExecutor(child, name, propagate_request=propagated)
        inlet = executors.Send(f"into_{name}", self.keys)
        outlet = executors.Receive(f"out_of_{name}", node["deletes"])
        self.edges += [(inlet, subgraph), (subgraph, outlet)]
        if not propagated and any(each["asks"] for each in members):
            relay = executors.Relay(f"relay_{name}")
            self.edges += [(subgraph, relay), (relay, subgraph)]
        return inlet, outlet
