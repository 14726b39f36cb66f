"""Whatever a file or a message holds, it is read, or refused with an error that says where.

For a longer search: JOINCHECK_FUZZ=5000 pytest tests/test_fuzzing.py
"""

import io
import json
import os
import sys
from contextlib import suppress
from copy import deepcopy
from functools import cache, reduce
from operator import getitem

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator

from helpers import GATHER, ROOT, node, served
from joincheck import InputError, check, replay, validate
from joincheck.baseline import Baseline
from joincheck.casefile import load_case, load_graph
from joincheck.corpus import CONTRACT, DIRECTED
from joincheck.diffing import diff_files
from joincheck.documents import read_document
from joincheck.errors import JoincheckError
from joincheck.experiments.loading import load_corpora
from joincheck.project import settings_of
from joincheck.transports import remote
from joincheck.transports.child import Child, ChildError
from joincheck.transports.protocol import encode
from joincheck.transports.serving import replies
from joincheck.validating.shape import flaws_in
from joincheck_reference import Graph
from joincheck_reference.invariants import meets
from joincheck_reference.schemas import Schema, embedded_schema_errors

fuzzed = settings(max_examples=int(os.environ.get("JOINCHECK_FUZZ", 40)))
EXAMPLES = ROOT / "docs/examples"

ODD = st.sampled_from(
    [
        *(None, True, False, 0, 1, -1, 2, 1.0, 2.0, 0.5, 1e300, 2**53 - 1, 2**70),
        *("", " ", "a", "b", "x.y", ".", "a[0]", "a#2", "é\n\0", "\ud800", "{{ x", "${x}", "#"),
        *([], {}, [[]], [{}], [None], ["a", "a"], {"": {}}),
    ]
)
VALUES = st.recursive(
    ODD | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)
PIECES = [bytes([each]) for each in b"[]{}\"'\\:,&*!|>%#-?=.\n\t\r \0\xff"]
PIECES += [b"<<: ", b"&a ", b"*a", b"---\n", b"1e999", b"\\ud800", b"\xef\xbb\xbf", b'"""']


def places(value, place=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*place, key)
            yield from places(value[key], (*place, key))


@st.composite
def mutated(draw, samples):
    """A sample in which a few parts are dropped, replaced, renamed or taken from another."""
    random = draw(st.randoms(use_true_random=True))
    data, donor = deepcopy(random.choice(samples)), random.choice(samples)
    for _ in range(random.choice([1, 1, 2, 3])):
        *path, key = random.choice(list(places(data)) or [(None,)])
        if key is None:
            break
        holder, other = reduce(getitem, path, data), random.choice(list(places(donor)))
        alike = [each for each in places(donor) if len(each) == len(path) + 1] or [other]
        match random.choice(["drop", "odd", "odd", "any", "move", "graft", "graft", "float"]):
            case "drop":
                del holder[key]
            case "odd":
                holder[key] = deepcopy(draw(ODD))
            case "any":
                holder[key] = deepcopy(draw(VALUES))
            case "float" if type(holder[key]) is int:
                holder[key] = float(holder[key])
            case "move" if isinstance(holder, dict):
                holder[str(draw(ODD))] = holder.pop(key)
            case _:
                source = random.choice(alike)
                is_field = isinstance(holder, dict) and isinstance(source[-1], str)
                holder[source[-1] if is_field else key] = deepcopy(reduce(getitem, source, donor))
    return data


@st.composite
def garbled(draw, texts):
    text = draw(texts)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        piece = draw(st.sampled_from(PIECES) | st.binary(max_size=3))
        text = text[:start] + piece + text[start + draw(st.sampled_from([0, 1, 5, 10**6])) :]
    return text


def as_json(value):
    return json.dumps(value).encode()


def as_yaml(value):
    return yaml.dump(value, Dumper=yaml.SafeDumper, sort_keys=False).encode()


def contents(samples, write=as_json):
    texts = st.sampled_from(samples).map(write)
    others = st.one_of(garbled(texts), VALUES.map(write), st.binary())
    return st.integers(0, 3).flatmap(lambda n: mutated(samples).map(write) if n < 3 else others)


@cache
def samples_of(kind):
    match kind:
        case "case":
            files = sorted([*DIRECTED.glob("*.json"), *CONTRACT.rglob("*.json")])
            return [read_document(each).data for each in files]
        case "graph":
            return [each["graph"] for each in samples_of("case")]
        case "baseline":
            about = {"version": 1, "known": {"termination": "why"}, "passing": ["final-state"]}
            return [about | {"cases": {"termination": each}} for each in samples_of("case")[::40]]
        case "report":
            report = check(GATHER, cases=0, only=["conflict-exact", "termination"]).to_json()
            report = json.loads(json.dumps(report))
            return [report, {"executors": {"a": report, "b": {"error": "absent"}}}]
        case "pipeline":
            return [read_document(EXAMPLES / n).data for n in ("pipeline.yaml", "workflow.yml")]
        case "experiment":
            return [read_document(EXAMPLES / "study.yaml").data]


def compared(path):
    good = path.with_name("good.json")
    good.write_bytes(as_json(samples_of("report")[0]))
    return diff_files(good, path).to_json(), diff_files(path, good).to_json()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    samples_of("report")  # its run uses Hypothesis too, so it cannot be made within a test
    return tmp_path_factory.mktemp("fuzzing")


@pytest.mark.parametrize(
    ("kind", "name", "load"),
    [
        ("graph", "graph.json", load_graph),
        ("graph", "graph.yaml", validate),
        ("case", "case.json", load_case),
        ("case", "linted.json", validate),
        ("baseline", "baseline.yaml", Baseline.read),
        ("report", "report.json", compared),
        ("pipeline", "pipeline.yaml", validate),
        ("experiment", "experiment.yaml", lambda path: load_corpora(str(path))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@fuzzed
@given(data=st.data())
def test_a_file_is_read_or_refused_by_name(kind, name, load, folder, data):
    write = as_json if name.endswith("json") else as_yaml
    (folder / name).write_bytes(data.draw(contents(samples_of(kind), write)))
    try:
        load(folder / name)
    except InputError as error:
        assert str(error).startswith(str(folder / name))


SETTINGS = {"target": "a.py:A", "cases": 5, "only": ["termination"], "corpus": ["c"], "json": "r"}
SETTINGS_TOO = {"command": "a b", "preset": "quick", "time-budget": 1.5, "save-to": "s", "seed": 1}


def as_toml(table):
    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{json.dumps(k)} = {inline(v)}" for k, v in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(map(inline, value))}]"
        return "2024-01-02" if value is None else "inf" if value == 1e300 else json.dumps(value)

    return f"[tool]\njoincheck = {inline(table)}\n".encode()


@fuzzed
@given(content=contents([SETTINGS, SETTINGS_TOO], as_toml))
def test_settings_are_read_or_refused_by_name(folder, content):
    (folder / "pyproject.toml").write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", sys.path.copy())
        try:
            settings_of(folder)
        except InputError as error:
            assert "pyproject.toml" in str(error) or "command" in str(error)


@fuzzed
@given(value=VALUES, indent=st.sampled_from([None, 1, "\t"]))
def test_each_position_in_json_is_that_of_its_key_or_entry(folder, value, indent):
    text = json.dumps({"top": value}, indent=indent)
    (folder / "places.json").write_text(text)
    with suppress(InputError):
        document = read_document(folder / "places.json")
        for place in places(document.data):
            line, column = document.position(place)
            rest = text.split("\n", line - 1)[-1][column - 1 :]
            wanted = (
                place[-1] if isinstance(place[-1], str) else reduce(getitem, place, document.data)
            )
            assert json.JSONDecoder().raw_decode(rest)[0] == wanted


SCHEMAS = [
    {"properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"type": "array", "minItems": 1}}},
    {"anyOf": [{"$ref": "#/definitions/a"}, {"not": {}}], "definitions": {"a": {"pattern": "a"}}},
    {"$id": "urn:a", "items": [{"$id": "#b", "enum": [1]}, {"$ref": "#b"}, {"$ref": "#"}]},
    {"dependencies": {"a": {"required": ["b"]}, "b": ["a"]}, "if": {}, "then": {"$ref": "#/if"}},
    {"$schema": Draft7Validator.META_SCHEMA["$schema"], "patternProperties": {"a": {"$ref": "#"}}},
    {"additionalProperties": {"$ref": "#/default/0"}, "default": [{"oneOf": [{"const": "#"}]}]},
]


@fuzzed
@given(schema=mutated(SCHEMAS))
def test_a_schema_that_is_accepted_can_be_used(schema):
    if not list(embedded_schema_errors({"postconditions": [schema]})):
        for value in ({}, {"a": {"a": "a"}, "b": 1}, [1, 1, [1]], "a", 1.5):
            assert meets([schema], value) in (True, False)


@pytest.mark.parametrize(
    "schema", [{"anyOf": [{"type": "null"}]}, {"multipleOf": 2}, {"not": {}}, {"oneOf": [{}, {}]}]
)
def test_any_keyword_gives_a_flaw(schema):
    [flaw] = flaws_in({"a": 1}, Schema({"properties": {"a": schema}}))
    assert (flaw.place, flaw.message[:3]) == (("a",), "a: ")


class Recording(Child):
    events = []

    def read_line(self):
        line = super().read_line()
        self.events.append(json.loads(line))
        return line


class Playback:
    """A child that writes these lines, whatever it is asked."""

    def __init__(self, stdout):
        self.lines = iter(stdout.split(b"\n"))

    def read_line(self):
        for line in self.lines:
            return line
        raise ChildError("exited with status 0")

    def ask(self, line, patience):
        pass

    def unread(self):
        return None

    def end(self, politely=False):
        return []


@pytest.fixture(scope="module", params=["budget-zero", "cancel-one-step", "budget-retry"])
def transcript(request):
    case, Recording.events = DIRECTED / f"{request.param}.json", []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(remote, "Child", Recording)
        assert replay(case, served("reference")).conforms
    return case, Recording.events


def as_lines(messages):
    return b"\n".join(map(as_json, messages if isinstance(messages, list) else [messages]))


@fuzzed
@given(data=st.data())
def test_what_a_child_writes_is_judged_or_refused(transcript, data):
    case, events = transcript
    stdout = data.draw(contents([events], as_lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(remote, "Child", lambda *_: Playback(stdout))
        try:
            assert replay(case, served("reference")).to_json()
        except JoincheckError as error:
            assert 0 < len(str(error)) < 3000


GRAPH = Graph.from_json({"nodes": [node("a", "x", timeout_ms=9), node("b", "y")]}).to_json()
QUIRKS = {"a": [{"ignores_cancel": True, "mutates_inputs": False}]}
COMMANDS = [
    {"type": "run", "graph": GRAPH, "request": {"r": 1}, "salt": 1, "quirks": QUIRKS},
    {"type": "answer", "answers": [{"id": 1, "ok": True, "writes": {"y": 1}}]},
    {"type": "advance", "now_ms": 10},
    {"type": "answer", "answers": [{"id": 0, "ok": False, "writes": {}}]},
    {"type": "end"},
]
SIGNAL = {"type": "answer", "answers": [{"signal": "cancel", "data": {}}]}


@pytest.mark.parametrize("target", [GATHER, "reference"], ids=["gather", "reference"])
@fuzzed
@given(stdin=contents([COMMANDS, [COMMANDS[0], SIGNAL, COMMANDS[-1]]], as_lines))
def test_serve_replies_to_each_command_or_refuses_it(target, stdin):
    with pytest.MonkeyPatch.context() as patch, suppress(JoincheckError):
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        for reply in replies(target):
            assert json.loads(list(map(encode, reply))[-1])["type"] in ("hello", "idle")
