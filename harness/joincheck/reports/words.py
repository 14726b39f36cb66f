"""A counterexample in words, as labelled lines."""

import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from joincheck.case import OTHER_RUN, Act, Answer, Case
from joincheck.evidence import RunSummary
from joincheck_reference import Graph, Node
from joincheck_reference.model import BLOCK, CONTINUE, further_fields
from joincheck_reference.paths import ABSENT
from joincheck_reference.values import Json

LONGEST_LINE = 88
NONDETERMINISM = (
    "nondeterminism in the executor: under the same schedule it did not always do this again"
)


def case_lines(case: Case) -> Iterator[tuple[str, str]]:
    for index, line in enumerate(_graph(case.graph)):
        yield "" if index else "graph", line
    yield from setting_lines(case)


def setting_lines(case: Case) -> Iterator[tuple[str, str]]:
    """All of a case but its nodes."""
    graph = case.graph
    for path, name in graph.reducers.items():
        yield "reducer", f"{path}: {name}"
    for schema in graph.postconditions:
        yield "requires", _json(schema)
    if graph.max_parallel is not None:
        yield "limit", f"max_parallel {graph.max_parallel}"
    for name, value in _further_fields(graph):
        yield "with", f"{name} {_json(value)}"
    for field, value, node in case.damage:
        change = "is removed" if value is ABSENT else f"= {_json(value)}"
        yield "damage", f"{field}{f' of {node}' if node else ''} {change}"
    if case.request:
        yield "request", _json(case.request)
    for name, answers in case.steps.items():
        if not _is_plain(name, answers):
            yield "step", f"{name} " + ", then ".join(map(_answer, answers))


def run_columns(run: RunSummary) -> list[str]:
    state = "" if run.state is None else _json(run.state)
    return [run.order, decision(run), state, f"{run.hash[:4]}…" if run.hash else ""]


def decision(run: RunSummary) -> str:
    return f"{run.decision or 'no decision'}" + (f" by {run.cause}" if run.cause else "")


def replay_line(file: Path | None, invocation: Sequence[str]) -> Iterator[tuple[str, str]]:
    if file is not None:
        yield "replay", shlex.join(["joincheck", "replay", str(file), *invocation])


def _graph(graph: Graph) -> list[str]:
    """One line if it is short, else one for each node."""
    nodes = list(map(_node, graph.nodes))
    line = ("; " if any(node.depends_on for node in graph.nodes) else " ∥ ").join(nodes)
    return [line] if len(line) <= LONGEST_LINE else nodes


def _node(node: Node) -> str:
    after = [f"after {' and '.join(node.depends_on)}"] if node.depends_on else []
    shown = ", ".join([*after, *traits(node)])
    writes = f" writes {' and '.join(node.writes)}" if node.writes else ""
    return node.id + (f" ({shown})" if shown else "") + writes


def traits(node: Node) -> list[str]:
    """What sets a node apart, other than its dependencies and writes."""
    possible = {
        "optional": not node.required,
        "detached": not node.wait,
        f"on_failure {node.on_failure}": node.on_failure != (BLOCK if node.required else CONTINUE),
        f"timeout {node.timeout_ms} ms": node.timeout_ms,
        f"retries {node.retries}": node.retries,
        **{_trait(name, value): True for name, value in _further_fields(node)},
        f"reads {' and '.join(node.reads or ['nothing'])}": node.reads is not None,
    }
    return [text for text, present in possible.items() if present]


def _trait(name: str, value: Json) -> str:
    return f"maps over {value['over']}" if name == "map" else f"{name} {_json(value)}"


def _further_fields(record: Graph | Node) -> Iterator[tuple[str, Json]]:
    return ((name, getattr(record, name)) for name, _ in further_fields(record))


def _is_plain(name: str, answers: tuple[Answer, ...]) -> bool:
    """It succeeds at once, with values that name it."""
    token = f"{name}1"
    named = all(value in (token, [token]) for value in answers[0].writes.values())
    return named and answers == (Answer(answers[0].writes),)


def _answer(answer: Answer) -> str:
    words = {Act.SUCCEED: "returns", Act.FAIL: "fails", Act.HANG: "hangs"}[answer.act]
    if answer.writes:
        words += f"{' having written' * (answer.act is Act.FAIL)} {_json(answer.writes)}"
    extras = {
        f" after {answer.delay_ms} ms": answer.delay_ms,
        " (in the other run)"
        if answer.only == OTHER_RUN
        else f" (item {answer.only})": answer.only,
        " (ignoring cancellation)": answer.ignores_cancel,
        " (changing its inputs)": answer.mutates_inputs,
        f" (delivered again as {_json(answer.again)})": answer.again is not None,
    }
    return words + "".join(text for text, present in extras.items() if present)


def _json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)
