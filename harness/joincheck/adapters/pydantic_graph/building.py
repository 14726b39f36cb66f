"""Draws a graph with a `GraphBuilder`."""

from typing import Any

from joincheck.adapters.pydantic_graph import steps
from joincheck.adapters.pydantic_graph.forks import Sources, head_of, with_heads
from joincheck.adapters.pydantic_graph.installed import GraphBuilder, ReduceFirstValue, reduce_null
from joincheck.adapters.pydantic_graph.maps import add_map
from joincheck.adapters.stream_gates import gates
from joincheck.adapters.wiring import RELEASE, Wiring, identifier

SENT = ".sent"
"""Ends the name of an empty step. What is on its way there is a chunk for the caller."""


def built(graph: dict[str, Any]) -> Any:
    drawing = _Drawing(graph)
    return drawing.builder.build()


class _Drawing:
    def __init__(self, graph: dict[str, Any]) -> None:
        self.builder = GraphBuilder(
            name="graph", state_type=dict, deps_type=steps.Run, auto_instrument=False
        )
        self._wiring = wiring = Wiring(graph)
        self._conditions = {name: n["when"] for name, n in wiring.steps.items() if n["when"]}
        self._firsts: dict[str, Any] = {}
        self._lasts: dict[str, Any] = {}
        self._joins: dict[str, Any] = {}
        sources = with_heads(wiring)
        self._add_stream(graph, sources)
        self._add_steps(graph["forms"]["map"], sources)
        for cycle in wiring.cycles:
            again, onward = self._firsts[head_of(cycle)], self._firsts[cycle.exit]
            self._decide(self._lasts[cycle.router], again, onward)
        for name, names in sources.items():
            self._connect(names, name)
        self.builder.add_edge(self._lasts[RELEASE], self.builder.end_node)

    def _add_stream(self, graph: dict[str, Any], sources: Sources) -> None:
        gated = gates(graph, self._wiring)
        for node_id in (node["id"] for node in graph["nodes"] if node["stream"] == "chunk"):
            sender = identifier(node_id)
            if node_id in gated:
                names, sender = gated[node_id]
                sources[sender] = names
                self._joins[sender] = self._join(sender, _keeping(node_id))
            sources[sender + SENT] = [sender]
            sources[RELEASE] = [*sources[RELEASE], sender + SENT]

    def _add_steps(self, map_form: str, sources: Sources) -> None:
        functions = {cycle.router: steps.routing(cycle) for cycle in self._wiring.cycles}
        functions |= {name: steps.calling(node) for name, node in self._wiring.steps.items()}
        functions[RELEASE] = steps.release
        for name in [*sources, *(cycle.exit for cycle in self._wiring.cycles)]:
            node = self._wiring.steps.get(name, {})
            if node.get("map"):
                self._firsts[name], self._lasts[name] = add_map(self.builder, name, node, map_form)
            else:
                step = self.builder.step(functions.get(name, steps.forward), node_id=name)
                self._firsts[name] = self._lasts[name] = step
            if node.get("any_join"):
                first = ReduceFirstValue()
                self._joins[name] = self._join(name, first, preferred_parent_fork="closest")
            elif name not in self._joins:
                self._joins[name] = self._join(name, reduce_null)

    def _connect(self, names: list[str], name: str) -> None:
        builder, target = self.builder, self._firsts[name]
        sources = [self._lasts[each] for each in names] or [builder.start_node]
        if name in self._conditions:
            # A join waits only for what can still reach it, so a skipped branch goes to the last.
            test = builder.step(steps.testing(self._conditions[name]), node_id=f"{name}.test")
            self._decide(test, target, self._joins[RELEASE])
            target = test
        if len(sources) > 1 or (name == RELEASE and self._conditions):
            builder.add(builder.edge_from(*sources).to(self._joins[name]))
            sources = [self._joins[name]]
        builder.add_edge(sources[0], target)

    def _decide(self, test: Any, if_true: Any, if_false: Any) -> None:
        decision = self.builder.decision(node_id=f"{test.id}.decision")
        decision = decision.branch(self.builder.match(bool, matches=bool).to(if_true))
        self.builder.add_edge(test, decision.branch(self.builder.match(bool).to(if_false)))

    def _join(self, name: str, reducer: Any, **options: str) -> Any:
        return self.builder.join(reducer, initial=None, node_id=f"{name}.join", **options)


def _keeping(node_id: str) -> Any:
    """The reducer of a gate, at which other nodes' chunks arrive too."""

    def keep(current: Any, inputs: Any) -> Any:
        return inputs if isinstance(inputs, steps.Chunk) and inputs.node == node_id else current

    return keep
