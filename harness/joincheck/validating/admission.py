"""The reference's rules on a salvaged graph, less the verdicts that rest on something lost."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property

from joincheck.documents import Place
from joincheck.fairness import graph_objections
from joincheck.validating.findings import Finding, listed
from joincheck.validating.places import place_of_entry, value_at
from joincheck.validating.salvage import Salvage
from joincheck_reference.admission import RULES, Layer, Problem, dynamic
from joincheck_reference.admission.rules import broken
from joincheck_reference.admission.shape import limit_problems
from joincheck_reference.values import Json

MAX_GUESSES = 20
"""Each guess at a misspelled id compares it with all the others."""

_NEED_AN_ORDER = ("leaky-loop", "crossed-branches", "stale-read", *(e.code for e in dynamic.RULES))
_NEED_EVERY_ID = ("missing-dependency", "bad-loop-member", "bad-group-member")
_NAMED_IN = {
    "bad-loop-member": "loops",
    "bad-group-member": "groups",
    "bad-subgraph-member": "subgraphs",
}

_NODE_GROUNDS = {
    "required-continues": ("required",),
    "required-detached": ("required",),
    "trace-with-content": ("wait",),
    "unsound-join": ("writes",),
    "reads-beyond-tool": ("reads",),
    "reads-beyond-rights": ("reads",),
}
"""The node's fields whose loss can make a rule accuse it."""
_GRAPH_GROUNDS = {
    "hold-without-owner": ("hold",),
    "unconfigured-destination": ("registry", "destinations"),
    "ungranted-tool": ("registry", "caller", "tools"),
    "reads-beyond-rights": ("registry", "caller", "reads"),
}
_RESTS_ON_ITS_TOOL = ("unregistered-tool", "reads-beyond-tool", "unavailable-placement")


class Admission:
    """`data` is the file's own, and serves only to find places."""

    def __init__(self, salvage: Salvage, data: Json) -> None:
        self.salvage, self.graph, self.data = salvage, salvage.graph, data
        self.indexes: defaultdict[str, list[int]] = defaultdict(list)
        for index, node in enumerate(self.graph.nodes):
            self.indexes[node.id].append(index)
        self._guesses_left = MAX_GUESSES

    @cached_property
    def problems(self) -> list[Problem]:
        """Those that need no order of the nodes."""
        rules = (rule for rule in RULES if rule.code not in _NEED_AN_ORDER)
        found = (*limit_problems(self.graph), *broken(rules, self.graph))
        unnamed = _NEED_EVERY_ID if self.salvage.lacks_an_id else ()
        return [each for each in found if each.code not in unnamed and self._is_certain(each)]

    def findings(self, problem: Problem) -> Iterator[Finding]:
        (layer, code, name, field, _), message = problem, problem.message
        if name is None or code == "out-of-range":
            message += f". Set limits.{field} to allow more."
        if name is None:
            yield Finding(layer, code, message, (field,))
        elif code == "duplicate-id":
            first, *others = self.indexes[name]
            for index in others:
                again = f"{message}, first as nodes[{first}]"
                yield Finding(layer, code, again, ("nodes", index, field), (name,))
        elif code == "missing-dependency":
            yield from self._missing_dependencies(problem, name)
        elif code in _NAMED_IN:
            yield Finding(layer, code, message, self._membership(_NAMED_IN[code], name), (name,))
        else:
            yield Finding(layer, code, message, self.place(name, field), (name,))

    def ambiguous_writes(self) -> Iterator[Finding]:
        """What the contract leaves open, and `run --graph` therefore refuses."""
        names = {repr(name): name for name in self.indexes}
        for message in graph_objections(self.graph):
            match = re.match(r"""node ('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")""", message)
            nodes = (names[match[1]],) if match else ()
            place = self.place(nodes[0], "writes") if nodes else ("reducers",)
            yield Finding(Layer.TOPOLOGY, "ambiguous-write", message, place, nodes)

    def place(self, name: str, field: str) -> Place:
        """Of several nodes with one id, in the first that uses the field."""
        places = [("nodes", index, field) for index in self.indexes[name]]
        return next((each for each in places if value_at(self.data, each)), places[0])

    def _is_certain(self, problem: Problem) -> bool:
        doubts, code = self.salvage.doubts, problem.code
        if code == "out-of-range":
            return not doubts("limits", problem.field)
        grounds: list[Place] = [_GRAPH_GROUNDS[code]] if code in _GRAPH_GROUNDS else []
        for index in self.indexes.get(problem.node or "", ()):
            node = self.graph.nodes[index]
            grounds += [("nodes", index, field) for field in _NODE_GROUNDS.get(code, ())]
            if code in _RESTS_ON_ITS_TOOL and node.tool:
                grounds.append(("registry", "tools", node.tool))
            if code == "phase-inversion":
                before = (i for name in node.depends_on for i in self.indexes.get(name, ()))
                grounds += [("nodes", each, "phase") for each in before]
        return not any(doubts(*place) for place in grounds)

    def _missing_dependencies(self, problem: Problem, name: str) -> Iterator[Finding]:
        for index in self.indexes[name]:
            if missing := [n for n in self.graph.nodes[index].depends_on if n not in self.indexes]:
                place = place_of_entry(self.data, ("nodes", index, "depends_on"), missing[0])
                message = f"{problem.message}: {listed(missing)}{self._guess(missing[0], name)}"
                yield Finding(problem.layer, problem.code, message, place, (name,))

    def _guess(self, wrong: str, dependent: str) -> str:
        self._guesses_left -= 1
        others = self.indexes.keys() - {dependent} if self._guesses_left >= 0 else ()
        return "".join(f". Did you mean {each!r}?" for each in get_close_matches(wrong, others, 1))

    def _membership(self, field: str, name: str) -> Place:
        lists = ((field, index, "nodes") for index in range(len(self.data[field])))
        entries = (place_of_entry(self.data, each, name) for each in lists)
        return [place for place in entries if isinstance(place[-1], int)][-1]
