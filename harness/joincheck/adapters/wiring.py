"""A graph as most engines want it drawn: named nodes, joins, back edges and one last node."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from joincheck.adapters.nesting import folded
from joincheck_reference.routing import holds

State = dict[str, Any]

RELEASE = "release"
"""The name of the last node, and the key that it releases under."""


def identifier(text: str) -> str:
    """Engines reserve names and characters. This avoids them all, and sorts as the text does."""
    return f"x{text.encode().hex()}"


def original(name: str) -> str:
    return bytes.fromhex(name[1:]).decode()


def definition_of(graph: dict[str, Any]) -> str:
    """A key for what is compiled. A case is run many times, under several worker limits."""
    return json.dumps(graph | {"max_parallel": None})


class Wire(NamedTuple):
    """`target` runs once all `sources` have, or at the start if there are none.

    Several sources need the engine's join: separate edges would fire the target once for each.
    If the target's node is an `any_join`, it runs at the first of them.
    """

    sources: list[str]
    target: str


class Cycle(NamedTuple):
    """After each lap, the node `router` leads back to `entries` or on to the empty node `exit`."""

    router: str
    entries: list[str]
    exit: str
    loop: dict[str, Any]

    def goes_on(self, laps: int, state: State) -> bool:
        return laps < self.loop["max_laps"] and holds(self.loop["while"], state)


class Wiring:
    def __init__(self, graph: dict[str, Any]) -> None:
        graph = folded(graph)
        self.steps = {identifier(n["id"]): n for n in graph["nodes"] if not n.get("handler")}
        """A subgraph is one of them, with the nodes and loops within it as its `graph`."""
        handlers = (node for node in graph["nodes"] if node.get("handler"))
        self.handlers = {identifier(node["depends_on"][0]): node for node in handlers}
        """By the step that each stands in for. No wire leads to or from a handler."""
        self.cycles: list[Cycle] = []
        self._sources = {
            name: [identifier(each) for each in node["depends_on"]]
            for name, node in self.steps.items()
        }
        self._sources[RELEASE] = self._last_of(list(self.steps))
        for loop in graph.get("loops", ()):
            self._close(loop)
        self.wires = [Wire(sources, target) for target, sources in self._sources.items()]

    @property
    def most_supersteps(self) -> int:
        """For an engine's hidden limit. There is one to spare for its own start."""
        laps = max((each.loop["max_laps"] for each in self.cycles), default=1)
        return int(laps) * (len(self.wires) + len(self.cycles)) + 1

    def _last_of(self, names: list[str]) -> list[str]:
        awaited = {each for name in names for each in self._sources[name]}
        return [name for name in names if name not in awaited]

    def _close(self, loop: dict[str, Any]) -> None:
        members = [name for name in map(identifier, loop["nodes"]) if name in self.steps]
        inner = {name: [s for s in self._sources[name] if s in members] for name in members}
        entries = [name for name in members if not inner[name]]
        cycle = Cycle(f"router{len(self.cycles)}", entries, f"exit{len(self.cycles)}", loop)
        # What precedes the loop arrives only once, so no join that each lap passes may wait for it.
        early = [s for n in members if inner[n] for s in self._sources[n] if s not in members]
        for name, sources in self._sources.items():
            if name in members:
                self._sources[name] = inner[name] or _distinct(sources + early)
            else:
                self._sources[name] = _distinct(cycle.exit if s in members else s for s in sources)
        self._sources[cycle.router] = self._last_of(members)
        self.cycles.append(cycle)


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
