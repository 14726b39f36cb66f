"""A graph as components and the connections between their sockets, with no regard to subgraphs.

Each key is wired from its nearest writers to the steps that read or replace it, and to the
release. Where it has no writer, the request may give it.
"""

from functools import partial
from typing import Any, NamedTuple

from joincheck.adapters.haystack import components
from joincheck.adapters.haystack.components import CALLBACK, CHUNK, DONE, Body, Part, after
from joincheck.adapters.stream_gates import gates
from joincheck.adapters.wiring import RELEASE, Wiring, identifier
from joincheck_reference import Graph, Node, Plan


class Socket(NamedTuple):
    component: str
    name: str

    def __str__(self) -> str:
        return f"{self.component}.{self.name}"


class Circuit:
    def __init__(self, graph: dict[str, Any]) -> None:
        self.parts: dict[str, Any] = {}
        self.connections: list[tuple[Socket, Socket]] = []
        self.entries: list[Socket] = []
        """The inputs that the caller may fill."""
        self.chunks: list[Socket] = []
        """The outputs that the caller streams, ancestors first."""
        self._plan = Plan(Graph.from_complete_json(graph))
        self._calls_back = graph["forms"]["streaming"] == "callback"
        self._keys = graph["state_keys"]
        self._add_all(graph)

    def _add_all(self, graph: dict[str, Any]) -> None:
        waiting = gates(graph, Wiring(graph | {"subgraphs": []}))
        records = {node["id"]: node for node in graph["nodes"]}
        for node in self._plan.order:
            name = identifier(node.id)
            sends = records[node.id]["stream"] == "chunk" and not waiting
            body = partial(components.step, node.id, sends)
            self._follow(name, [identifier(each) for each in node.depends_on])
            self._supply(name, node, self._plan.ancestors(node))
            if records[node.id]["wired"]:
                self._add(name, body, [identifier(key) for key in node.writes], sends)
        for node_id, (sources, gate) in waiting.items():
            self._follow(_undotted(gate), [_undotted(each) for each in sources])
            self._add(_undotted(gate), partial(components.gate, node_id), [], sends_chunk=True)
        self._follow(RELEASE, list(dict.fromkeys([*map(identifier, records), *self.parts])))
        self._supply(RELEASE, Node(RELEASE), self._plan.order)
        self._add(RELEASE, components.release, [], sends_chunk=False)

    def _follow(self, name: str, sources: list[str]) -> None:
        self.connections += [(Socket(each, DONE), Socket(name, after(each))) for each in sources]

    def _supply(self, name: str, node: Node, before: list[Node]) -> None:
        reads = self._keys if node.reads is None else node.reads
        for key in dict.fromkeys([*reads, *node.writes]):
            writers = [each for each in before if key in each.writes]
            replaced = {a.id for each in writers for a in self._plan.ancestors(each)}
            senders = [identifier(each.id) for each in writers if each.id not in replaced]
            output = identifier(key)
            receiver = Socket(name, output if key in reads else f"replaces_{output}")
            self.connections += [(Socket(each, output), receiver) for each in senders]
            if not senders and key in reads:
                self.entries.append(receiver)

    def _add(self, name: str, body: Body, outputs: list[str], sends_chunk: bool) -> None:
        if sends_chunk and self._calls_back:
            self.entries.append(Socket(name, CALLBACK))
        elif sends_chunk:
            self.chunks.append(Socket(name, CHUNK))
            outputs = [*outputs, CHUNK]
        needs = [each.name for _, each in self.connections if each.component == name]
        accepts = [each.name for each in self.entries if each.component == name]
        self.parts[name] = Part(body, needs, accepts, [DONE, *outputs])


def _undotted(name: str) -> str:
    """A dot parts a component's name from its socket's."""
    return name.replace(".", "_")
