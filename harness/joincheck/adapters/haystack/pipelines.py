"""Puts a circuit's components into a pipeline, and each subgraph's into one of its own."""

from collections import defaultdict
from typing import Any

from joincheck.adapters.haystack.components import CALLBACK
from joincheck.adapters.haystack.installed import Pipeline, SuperComponent
from joincheck.adapters.haystack.sockets import Circuit, Socket
from joincheck.adapters.wiring import identifier


def assemble(graph: dict[str, Any]) -> "Assembly":
    circuit = Circuit(graph)
    names = {each.component for ends in circuit.connections for each in ends}  # unwired ones too
    subgraphs = [set(map(identifier, each["nodes"])) for each in graph.get("subgraphs", ())]
    return Assembly(circuit, names, subgraphs)


class Assembly:
    """The pipeline of these members of the circuit, some of which lie in these subgraphs."""

    def __init__(self, circuit: Circuit, members: set[str], subgraphs: list[set[str]]) -> None:
        self.pipeline = Pipeline()
        self._circuit, self._members = circuit, members
        self._subgraph_of: dict[str, str] = {}
        self._add_subgraphs(subgraphs)
        for name, part in circuit.parts.items():
            if name in self._members and name not in self._subgraph_of:
                self.pipeline.add_component(name, part)
        for ends in circuit.connections:
            if all(each.component in self._members for each in ends):
                sender, receiver = map(self._here, ends)
                if sender.component != receiver.component:
                    self.pipeline.connect(str(sender), str(receiver))

    def data(self, values: dict[str, Any]) -> dict[str, dict[str, Any]]:
        """Gives each value to all the entries of its name."""
        data: dict[str, dict[str, Any]] = defaultdict(dict)
        for entry in (each for each in self._circuit.entries if each.name in values):
            component, name = self._here(entry)
            data[component][name] = values[entry.name]
        return dict(data)

    def chunks(self, outputs: dict[str, dict[str, Any]]) -> list[Any]:
        sockets = map(self._here, self._circuit.chunks)
        return [outputs[component][name] for component, name in sockets if component in outputs]

    def _add_subgraphs(self, subgraphs: list[set[str]]) -> None:
        largest_first = sorted(subgraphs, key=len, reverse=True)
        for number, members in enumerate(largest_first):
            if members.isdisjoint(self._subgraph_of):
                name = f"subgraph{number}"
                self._subgraph_of |= dict.fromkeys(members, name)
                within = [each for each in largest_first[number + 1 :] if each <= members]
                inner = Assembly(self._circuit, members, within)
                self.pipeline.add_component(name, inner._as_component())

    def _as_component(self) -> Any:
        circuit, inside = self._circuit, self._members
        incoming = [r for s, r in circuit.connections if s.component not in inside]
        outgoing = [s for s, r in circuit.connections if r.component not in inside]
        taken = (each for each in incoming + circuit.entries if each.component in inside)
        inputs = defaultdict(list)
        for path, port in {str(self._here(each)): _port(each) for each in taken}.items():
            inputs[port].append(path)
        sent = (each for each in outgoing + circuit.chunks if each.component in inside)
        outputs = {str(self._here(each)): _port(each) for each in sent}
        return SuperComponent(self.pipeline, dict(inputs), outputs)

    def _here(self, socket: Socket) -> Socket:
        """How this pipeline names a socket, which may lie within one of its subgraphs."""
        subgraph = self._subgraph_of.get(socket.component)
        return Socket(subgraph, _port(socket)) if subgraph else socket


def _port(socket: Socket) -> str:
    """Its name on each subgraph around it."""
    return CALLBACK if socket.name == CALLBACK else f"{socket.component}_{socket.name}"
