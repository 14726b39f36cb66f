"""Every name that an executor may call in a case, and how each answers.

A case scripts its declared nodes. Items, questions and another run's steps follow from those.
"""

from dataclasses import replace
from typing import NamedTuple

from joincheck.case import OTHER_RUN, Act, Answer, Case, Event, control_paths
from joincheck.generation.values import Values
from joincheck_reference import Node
from joincheck_reference.mapping import item_name
from joincheck_reference.model import Kind
from joincheck_reference.paths import overlap
from joincheck_reference.unfolding import expanded
from joincheck_reference.values import Json

OTHER, START = "(other) ", "(start)"
"""What the names of another run's calls begin with, and the call that holds a run back."""

CANARY, FAILED_CANARY = "of another run", "failed in another run"
"""In each value of another run, and in each that it wrote and then failed."""

ANSWERS_PER_QUESTION = 10
"""One for each lap that a loop can have."""

Script = tuple[Answer, ...]


class Calls(NamedTuple):
    steps: dict[str, Node]
    scripts: dict[str, Script]
    other: Json = None
    """Another run on the same instance, as a transport receives it."""


def calls_of(case: Case) -> Calls:
    """For a valid graph."""
    nodes = [node for node in expanded(case.graph).nodes if node.kind is not Kind.COLLECTOR]
    values, declared = Values(case.graph), {node.id: node for node in case.graph.nodes}
    controls = control_paths(case.graph)

    def scripted(node: Node) -> Node:
        return declared[node.owner if node.index else node.id]

    def script(node: Node) -> Script:
        if node.kind is Kind.QUESTION:
            return _replies(node.id, "")
        suffix = item_name("", node.index)
        own = (each for each in case.steps[scripted(node).id] if each.only in (None, suffix))
        answers = tuple(own) or (Answer(values.writes(scripted(node), 1)),)
        return tuple(_of_item(each, node) for each in answers) if suffix else answers

    def other_script(node: Node) -> Script:
        if node.kind is Kind.QUESTION:
            return _replies(node.id, f" {CANARY}")
        given = [each for each in case.steps[scripted(node).id] if each.only == OTHER_RUN]
        usual = (each for each in scripts[node.id] if each.act is Act.SUCCEED)
        answers = [*given, *(Answer(each.writes) for each in usual)]
        fallback = [Answer(values.writes(scripted(node), 1))]
        return tuple(marked(node, each) for each in answers or fallback)

    def marked(node: Node, answer: Answer) -> Answer:
        token = f"{node.id} {CANARY if answer.act is Act.SUCCEED else FAILED_CANARY}"
        own = {p: values.value(p, token, 1000, 0) for p in answer.writes if p not in controls}
        return replace(answer, writes={**answer.writes, **own})

    steps = {node.id: node for node in nodes}
    scripts = {node.id: script(node) for node in nodes}
    overlaps = Event.BESIDE_ANOTHER_RUN in case.events
    if not overlaps and Event.AFTER_ANOTHER_RUN not in case.events:
        return Calls(steps, scripts)
    steps |= {OTHER + node.id: node for node in nodes}
    scripts |= {OTHER + node.id: other_script(node) for node in nodes}
    for name in (START, OTHER + START) if overlaps else ():
        steps[name], scripts[name] = Node(name), (Answer({}),)
    request = {
        key: value if any(overlap(key, path) for path in controls) else _marked(value)
        for key, value in case.request.items()
    }
    return Calls(steps, scripts, {"request": request, "overlaps": overlaps})


def _replies(question: str, mark: str) -> Script:
    numbers = range(1, ANSWERS_PER_QUESTION + 1)
    return tuple(Answer({"answer": f"answer {n} to {question}{mark}"}) for n in numbers)


def _of_item(answer: Answer, item: Node) -> Answer:
    """A value that names its writer names the item too."""

    def named(value: Json) -> Json:
        is_name = isinstance(value, str) and value.removeprefix(item.owner).isdigit()
        return value + item_name("", item.index) if is_name else value

    return replace(answer, writes={path: named(value) for path, value in answer.writes.items()})


def _marked(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _marked(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_marked, value))
    return f"{value} {CANARY}" if isinstance(value, str) else value
