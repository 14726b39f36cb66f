"""What can still be judged of an ill-shaped graph, and what is in doubt."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from joincheck.documents import Place
from joincheck.validating.places import spelled, strings_in, value_at
from joincheck.validating.shape import Flaw
from joincheck_reference import Graph
from joincheck_reference.values import Json

_POSITIONAL = ("nodes",), ("groups",)
"""A bad entry of these leaves a blank, so that the others keep their indexes."""


@dataclass(frozen=True)
class Salvage:
    graph: Graph
    """Well-shaped, and with a node for each in the file. One without an id is `nodes[3]`."""
    lost: Mapping[Place, Json] = field(default_factory=dict)
    """What the file has at each place that was unusable."""
    touched: frozenset[Place] = frozenset()
    """Those places, and all that hold one."""

    @classmethod
    def of(cls, data: Json, flaws: Iterable[Flaw]) -> Self:
        lost: dict[Place, Json] = {}
        for flaw in flaws:
            value = value_at(data, flaw.place)
            if flaw.code == "repeated-entry" or (flaw.place == ("nodes",) and value):
                continue  # these leave no doubt about what is meant
            lost[flaw.place] = value
            if flaw.meant:
                lost[(*flaw.place[:-1], flaw.meant)] = value
        touched = frozenset(place[:end] for place in lost for end in range(len(place) + 1))
        kept = _without(data, (), lost) if isinstance(data, dict) else {}
        return cls(Graph.from_json(_completed(kept, data, lost, touched)), lost, touched)

    def doubts(self, *place: str | int) -> bool:
        """Whether something was lost at, in or around this place."""
        return place in self.touched or any(place[:end] in self.lost for end in range(len(place)))

    @property
    def lacks_an_id(self) -> bool:
        return any(self.doubts("nodes", index, "id") for index in range(len(self.graph.nodes)))


def _without(value: Json, place: Place, lost: Mapping[Place, Json]) -> Json:
    if isinstance(value, dict):
        inner = ((key, each, (*place, key)) for key, each in value.items())
        return {key: _without(each, at, lost) for key, each, at in inner if at not in lost}
    if not isinstance(value, list):
        return value
    is_positional = place in _POSITIONAL or place[-1] == "postconditions"
    return [
        {} if (*place, index) in lost else _without(each, (*place, index), lost)
        for index, each in enumerate(value)
        if is_positional or (*place, index) not in lost
    ]


def _completed(
    kept: Json, data: Json, lost: Mapping[Place, Json], touched: frozenset[Place]
) -> Json:
    """Puts something harmless wherever the rules count on a value."""
    entries = kept.get("nodes") if isinstance(kept.get("nodes"), list) else []
    nodes = [_completed_node(node, index) for index, node in enumerate(entries)]
    completed = kept | {"nodes": nodes}
    completed["groups"] = [{"nodes": [], "postconditions": []} | g for g in kept.get("groups", ())]
    completed["loops"] = [
        {"while": None, "max_laps": 1} | loop | {"nodes": list(dict.fromkeys(loop["nodes"]))}
        for loop in kept.get("loops", ())
        if loop.get("nodes")
    ]
    completed["subgraphs"] = [{"id": "", "nodes": []} | each for each in kept.get("subgraphs", ())]
    if registry := kept.get("registry"):
        tools = {name: {"reads": None} | each for name, each in registry.get("tools", {}).items()}
        caller = {"tools": [], "reads": None} | registry.get("caller", {})
        completed["registry"] = {"destinations": []} | registry | {"tools": tools, "caller": caller}
    if ("reducers",) in touched:
        # A path whose reducer is misspelled was still meant to have one.
        named = set(strings_in([data.get("reducers"), lost.get(("reducers",))]))
        written = (path for node in nodes for path in node.get("writes", ()) if path in named)
        completed["reducers"] = dict.fromkeys(written, "append") | kept.get("reducers", {})
    return completed


def _completed_node(node: Json, index: int) -> Json:
    distinct = {k: list(dict.fromkeys(v)) if isinstance(v, list) else v for k, v in node.items()}
    return {"id": spelled(("nodes", index))} | distinct
