"""From a well-shaped workflow in a file to its design under each condition."""

from collections.abc import Collection
from itertools import pairwise

from jsonschema import Draft7Validator

from joincheck.experiments.entries import Entry
from joincheck.experiments.expressions import (
    WHOLE_STATE,
    Claim,
    Expression,
    ExpressionError,
    compiled,
)
from joincheck.experiments.model import Design, Step, Workflow, unfoldable
from joincheck.experiments.sandbox import as_json_text
from joincheck.fairness import graph_objections
from joincheck_reference import Graph, problems
from joincheck_reference.admission.shape import PREVIEW_LIMITS, limit_problems
from joincheck_reference.schemas import embedded_schema_errors
from joincheck_reference.values import Json

DEFAULT_LATENCY_MS = 1000
MAX_CLAIMS = 100

_NODE_FIELDS = ("reads", "retries", "required")
_KEYWORDS = {"$defs", *Draft7Validator.META_SCHEMA["properties"]}

Fields = dict[str, Entry]
"""Those of one step. Some may come from the workflow, and others from a condition."""


def read_workflow(name: str, entry: Entry, conditions: Collection[str]) -> Workflow:
    entry["steps"].require_count(PREVIEW_LIMITS["nodes"])
    entry["oracle"].require_count(MAX_CLAIMS)
    if entry["control"].value and entry["interference"].value:
        entry["interference"].refuse("a control has no interference")
    try:
        as_json_text(entry["request"].value)
    except ValueError as error:
        entry["request"].refuse(str(error))
    for condition, change in entry["conditions"].items():
        change.require_known("condition", condition, conditions)
    reader = _Reader(entry)
    return Workflow(
        name,
        entry.origin,
        entry["about"].value or "",
        entry["interference"].value,
        bool(entry["control"].value),
        reader.design(None),
        {key: reader.design(each) for key, each in entry["conditions"].items() if each.value},
        {key: (s["check"].origin, reader.claim(s["check"])) for key, s in entry["steps"].items()},
        tuple(reader.claim(each, words) for words, each in entry["oracle"].items()),
    )


class _Reader:
    def __init__(self, workflow: Entry) -> None:
        self._workflow = workflow
        self._request = workflow["request"].value or {}
        everywhere = [workflow["steps"]]
        for _, change in workflow["conditions"].items():
            everywhere += change["add"], change["change"]
        steps = [step for each in everywhere for _, step in each.items()]
        written = (path for step in steps for path, _ in step["writes"].items())
        self._keys = {*self._request, *(path.partition(".")[0] for path in written)}
        slots = (name for step in steps for name in step["merges"].value or ())
        self._names = {WHOLE_STATE, *self._keys, *slots}
        """All that a state can ever hold. Any other name in an expression is a mistake."""

    def design(self, change: Entry | None) -> Design:
        layers = [self._workflow] if change is None else [self._workflow, change]
        fields = self._fields(change)
        needs = self._dependencies(fields, change)
        merged = {self._slot(each) for step in fields.values() for each in step.get("merges", ())}
        steps = {
            name: self._step(each, name if name in merged else None)
            for name, each in fields.items()
        }
        nodes = [
            {"id": name, "depends_on": needs[name]}
            | {"writes": [name] if name in merged else list(steps[name].writes)}
            | {key: step[key].value for key in _NODE_FIELDS if key in step}
            for name, step in fields.items()
        ]
        graph = Graph.from_json({"nodes": nodes} | _graph_fields(layers))
        # A stale read is left for the executor to refuse: a condition may declare `reads` for that.
        flaws = [*limit_problems(graph), *(p for p in problems(graph) if p.code != "stale-read")]
        for message in (*(each.message for each in flaws), *graph_objections(graph)):
            layers[-1].refuse(message)
        for objection in unfoldable(graph, self._request):
            layers[-1].refuse(f"in the request, {objection}")
        return Design(graph, self._request, steps)

    def _fields(self, change: Entry | None) -> dict[str, Fields]:
        fields = {name: dict(step.items()) for name, step in self._workflow["steps"].items()}
        if change is not None:
            for name, step in change["change"].items():
                step.require_known("step", name, fields)
                fields[name] |= step.items()
            for name, step in change["add"].items():
                if name in fields:
                    step.refuse("the workflow has this step already. Put it under `change`.")
                fields[name] = dict(step.items())
        return fields

    def _dependencies(
        self, fields: dict[str, Fields], change: Entry | None
    ) -> dict[str, list[str]]:
        def known(names: Entry | None) -> list[str]:
            for each in names or ():
                each.require_known("step", each.value, fields)
            return [each.value for each in names or ()]

        needs = {n: known(s.get("depends_on")) + known(s.get("merges")) for n, s in fields.items()}
        for earlier, later in pairwise(known(change and change["order"])):
            needs[later].append(earlier)
        return {name: list(dict.fromkeys(each)) for name, each in needs.items()}

    def _slot(self, merged: Entry) -> str:
        name: str = merged.value
        if name in self._keys or "." in name:
            trouble = "has a dot" if "." in name else "is a key of the state already"
            merged.refuse(f"a merged step writes under its id, but {name!r} {trouble}. Rename it.")
        return name

    def _step(self, fields: Fields, slot: str | None) -> Step:
        return Step(
            self._template(fields["writes"]) if "writes" in fields else {},
            self.claim(fields["requires"]) if "requires" in fields else None,
            int(fields["latency_ms"].value) if "latency_ms" in fields else DEFAULT_LATENCY_MS,
            slot,
        )

    def claim(self, test: Entry, words: str | None = None) -> Claim:
        if isinstance(test.value, dict):
            return Claim(words or "the state meets the schema", _schema(test))
        source = test.value if "{{" in test.value else f"{{{{ {test.value} }}}}"
        expression = self._expression(test, source)
        if compiled(source).is_text:
            test.refuse("this gives text, which is always true. Leave out the {{ }}.")
        return Claim(words or test.value.strip(), expression)

    def _template(self, entry: Entry) -> Json:
        if isinstance(entry.value, dict):
            return {key: self._template(each) for key, each in entry.items()}
        if isinstance(entry.value, list):
            return list(map(self._template, entry))
        is_computed = isinstance(entry.value, str) and "{{" in entry.value
        return self._expression(entry, entry.value) if is_computed else entry.value

    def _expression(self, entry: Entry, source: str) -> Expression:
        try:
            names = compiled(source).names
        except ExpressionError as error:
            entry.refuse(str(error))
        for name in sorted(names):
            entry.require_known("state key", name, self._names)
        return Expression(source, entry.origin)


def _graph_fields(layers: list[Entry]) -> Json:
    """A condition's reducers and postconditions come on top of the workflow's."""
    limits = [each["max_parallel"].value for each in layers if each["max_parallel"].value]
    return {
        "reducers": {path: r.value for each in layers for path, r in each["reducers"].items()},
        "postconditions": [_schema(s) for each in layers for s in each["postconditions"]],
        "max_parallel": limits[-1] if limits else None,
    }


def _schema(entry: Entry) -> Json:
    for error in embedded_schema_errors({"postconditions": [entry.value]}):
        entry.refuse(
            "not a draft-07 schema: " + error.removeprefix("postconditions[0]").lstrip(".: ")
        )
    # JSON Schema ignores what it does not know, so `{budget: 100}` would accept any state.
    for keyword, each in entry.items():
        each.require_known("schema keyword", keyword, _KEYWORDS)
    return entry.value
