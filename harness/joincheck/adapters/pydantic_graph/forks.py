"""Gives each loop and each race a first step of its own.

A join belongs to a fork that every path to it passes. In a loop, that fork must be part of the lap.
A join that takes the first value cancels all else below its fork, so a race cannot share one.
"""

from joincheck.adapters.wiring import Cycle, Wiring
from joincheck_reference import Node
from joincheck_reference.racing import race_of

Sources = dict[str, list[str]]


def head_of(cycle: Cycle) -> str:
    return f"{cycle.router}.head"


def with_heads(wiring: Wiring) -> Sources:
    sources = {target: names for names, target in wiring.wires}
    for cycle in wiring.cycles:
        _add_head(sources, head_of(cycle), set(cycle.entries))
    for name in (name for name, node in wiring.steps.items() if node["any_join"]):
        nodes = {each: Node(each, tuple(names)) for each, names in sources.items()}
        nodes |= {each.exit: Node(each.exit, (each.router,)) for each in wiring.cycles}
        _add_head(sources, f"{name}.head", race_of(list(nodes.values()), nodes[name]))
    return sources


def _add_head(sources: Sources, head: str, members: set[str]) -> None:
    sources[head] = sorted({each for name in members for each in sources[name]} - members)
    for name in members:
        sources[name] = [each for each in sources[name] if each in members] or [head]
