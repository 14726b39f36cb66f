"""Admission, layer by layer. A later layer is asked only if the earlier ones found nothing."""

import functools
import itertools
import json
from collections import Counter

from controls.whole.data import overlap, within
from controls.whole.plan import Plan, changes, filled, reach
from controls.whole.shape import shape

NO_REGISTRY = {"tools": {}, "destinations": []}


def wiring(graph):
    nodes = {node["id"]: node for node in graph["nodes"]}
    edges = {}
    for node in graph["nodes"]:
        if node["id"] in edges:
            yield "duplicate-id", node["id"]
        edges.setdefault(node["id"], []).extend(node["depends_on"])
    for node in graph["nodes"]:
        known = [nodes[name] for name in node["depends_on"] if name in nodes]
        faults = {
            "missing-dependency": len(known) < len(node["depends_on"]),
            "cycle": node["id"] in reach(edges, node["id"]),
            "phase-inversion": node["phase"] == "input"
            and any(other["phase"] != "input" for other in known),
            "detached-dependency": not all(other["wait"] for other in known),
        }
        yield from ((code, node["id"]) for code, found in faults.items() if found)
    for name, count in Counter(n for loop in graph["loops"] for n in loop["nodes"]).items():
        if count > 1 or name not in nodes or not nodes[name]["wait"]:
            yield "bad-loop-member", name


def roles(graph):
    for node in graph["nodes"]:
        required, goes_on = node["required"], node["on_failure"] == "continue_without_result"
        faults = {
            "required-continues": required and goes_on,
            "required-detached": required and not node["wait"],
            "optional-stops": not required and not goes_on,
            "hold-without-owner": node["on_failure"] == "hold" and not graph["hold"],
            "trace-with-content": node["phase"] == "trace"
            and (node["wait"] or node["reads"] or changes(node)),
            "unsound-join": node["joins"]
            and (not required or node["when"] or set(node["joins"]) - set(node["writes"])),
        }
        yield from ((code, node["id"]) for code, found in faults.items() if found)
    for a, b in itertools.permutations(graph["nodes"] if graph["exclusive_slots"] else [], 2):
        for p, q in itertools.product(changes(a), changes(b)):
            if overlap(p, q) and not (p == q and p in graph["reducers"]):
                yield "shared-slot", a["id"]
    fit = {node["id"] for node in graph["nodes"] if node["wait"]}
    fit -= {name for loop in graph["loops"] for name in loop["nodes"]}
    for group in graph["groups"]:
        yield from (("bad-group-member", name) for name in group["nodes"] if name not in fit)


def ordering(graph):
    edges = {node["id"]: node["depends_on"] for node in graph["nodes"]}
    leaks = [
        ("leaky-loop", name)
        for members in (set(loop["nodes"]) for loop in graph["loops"])
        for name in set().union(*(reach(edges, member) for member in members)) - members
        if reach(edges, name) & members
    ]
    if leaks:
        return leaks
    plan = Plan(graph)
    return [("crossed-branches", name) for name in plan.crossed] or [
        ("stale-read", a[0])
        for a, b in itertools.permutations(plan.order, 2)
        if not plan.ordered(a, b)
        for read in plan.nodes[a[0]]["reads"] or []
        if any(overlap(read, path) for path in changes(plan.nodes[b[0]]))
    ]


def topology(graph):
    return [*(list(wiring(graph)) or ordering(graph)), *roles(graph)]


def permits(roots, reads):
    if roots is None or reads is None:
        return roots is None
    return all(any(within(read, root) for root in roots) for read in reads)


def eligibility(graph):
    registry = graph["registry"] or NO_REGISTRY
    for node in graph["nodes"]:
        tool = registry["tools"].get(node["tool"])
        places = tool and tool.get("placements")
        faults = {
            "unregistered-tool": node["tool"] and not tool,
            "reads-beyond-tool": tool and not permits(tool["reads"], node["reads"]),
            "unavailable-placement": places and node["placement"] not in [None, *places],
            "unconfigured-destination": node["destination"]
            not in [None, *registry["destinations"]],
        }
        yield from ((code, node["id"]) for code, found in faults.items() if found)


def authority(graph):
    for node in graph["nodes"]:
        if node["tool"]:
            caller = graph["registry"]["caller"]
            if node["tool"] not in caller["tools"]:
                yield "ungranted-tool", node["id"]
            if not permits(caller["reads"], node["reads"]):
                yield "reads-beyond-rights", node["id"]


@functools.lru_cache(maxsize=16)
def _first_failing(text, layers):
    graph = json.loads(text)
    for layer in layers:
        if found := set(layer(graph if layer is shape else filled(graph))):
            return [(layer.__name__, code, node) for code, node in sorted(found, key=repr)]
    return []


def errors(graph, features):
    layers = (shape, topology, eligibility, authority)
    found = _first_failing(json.dumps(graph), layers if "schema" in features else layers[1:])
    return [{"layer": layer, "code": code, "node": node} for layer, code, node in found]
