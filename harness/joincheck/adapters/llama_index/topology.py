"""Turns a graph into a workflow class."""

import json
from functools import lru_cache, partial
from typing import Any

from workflows import Workflow
from workflows.events import StopEvent

from joincheck.adapters.llama_index import bodies
from joincheck.adapters.llama_index.bodies import Record
from joincheck.adapters.llama_index.events import Answer, Question, edge
from joincheck.adapters.llama_index.mapping import add_map
from joincheck.adapters.llama_index.steps import Steps, Trigger, list_of
from joincheck.adapters.stream_gates import gates
from joincheck.adapters.wiring import RELEASE, Wiring, identifier
from joincheck_reference import Node
from joincheck_reference.racing import race_of


@lru_cache(maxsize=2)  # a case and its twin
def workflow_class(definition: str) -> type[Workflow]:
    graph = _with_forks(json.loads(definition))
    wiring, steps = Wiring(graph), Steps(graph["forms"])
    routers = {cycle.router: cycle for cycle in wiring.cycles}
    sent = _add_chunks(steps, graph, wiring)
    for sources, target in wiring.wires:
        node = wiring.steps.get(target, {})
        edges = [edge(each) for each in sources] + (sent if target == RELEASE else [])
        triggers = [Trigger(edges, "first" if node.get("any_join") else "each")]
        triggers += [Trigger([edge(c.router)]) for c in wiring.cycles if target in c.entries]
        if target == RELEASE:
            steps.add(target, triggers, bodies.release, StopEvent)
        elif cycle := routers.get(target):
            either = edge(cycle.router) | edge(cycle.exit)
            steps.add(target, triggers, partial(bodies.route, cycle), either)
        elif node.get("forks"):
            begun = edge(target)
            steps.add(target, triggers, partial(bodies.open_race, begun), list_of(begun))
        elif node["wired"]:
            names = _add_node(steps, node, triggers, edge(target))
            if handler := wiring.handlers.get(target):
                caught = edge(f"{target}_caught")
                steps.catch(f"{target}_catch", names, caught)
                _add_node(steps, handler, [Trigger([caught])], edge(target))
    return steps.workflow


def _add_node(steps: Steps, node: Record, triggers: list[Trigger], done: Any) -> list[str]:
    """Gives the names of the steps that make its attempts."""
    name = identifier(node["id"])
    if node["map"]:
        item, done = add_map(steps, node, triggers, done)
        triggers = [item]
    for number in range(node["asks"] if steps.forms["pause"] == "events" else 0):
        answered = f"{name}_answer{number}"
        steps.add(f"{name}_ask{number}", triggers, partial(bodies.ask, node, answered), Question)
        triggers = [Trigger([edge(answered, Answer)])]
    return steps.add(name, triggers, partial(bodies.perform, node, done), done, node["retries"])


def _add_chunks(steps: Steps, graph: Record, wiring: Wiring) -> list[Any]:
    """Gives the events that say that a chunk has been sent."""
    wires = gates(graph, wiring)
    for node in wiring.steps.values():
        node["sends_itself"] = node["stream"] == "chunk" and not wires
    for node_id, (sources, gate) in wires.items():
        own = identifier(node_id)
        trigger = Trigger([edge(own), *(edge(each) for each in sources if each != own)])
        sent = edge(gate)
        steps.add(sent.__name__, [trigger], partial(bodies.send_chunk, node_id, sent), sent)
    return [edge(wire.target) for wire in wires.values()]


def _with_forks(graph: Record) -> Record:
    """`Take(1)` chooses among what one returned list led to, so one step opens each race."""
    for join in [node for node in graph["nodes"] if node.get("any_join")]:
        nodes = {n["id"]: Node(n["id"], tuple(n["depends_on"])) for n in graph["nodes"]}
        race = race_of(list(nodes.values()), nodes[join["id"]])
        fork: Record = {"id": f"(fork {join['id']})", "forks": True, "stream": None}
        racers = [node for node in graph["nodes"] if node["id"] in race]
        fork["depends_on"] = sorted({each for n in racers for each in n["depends_on"]} - race)
        for node in racers:
            node["depends_on"] = [e for e in node["depends_on"] if e in race] or [fork["id"]]
        graph["nodes"].append(fork)
        for loop in (each for each in graph["loops"] if join["id"] in each["nodes"]):
            loop["nodes"].append(fork["id"])
    return graph
