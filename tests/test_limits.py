"""The limits of docs/limits.md, and that a `$ref` reaches nothing outside its schema."""

import json
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml
from referencing.exceptions import Unresolvable

from helpers import GATHER, ROOT, node
from joincheck import AdapterError, Command, InputError, check, check_reducer, validate
from joincheck.baseline import Baseline
from joincheck.casefile import load_case, load_graph, parse_graph
from joincheck.diffing import diff_files
from joincheck.documents import limits, read_document, read_toml
from joincheck.documents.limits import MAX_BYTES, MAX_MESSAGE_NESTING, MAX_YAML_VALUES
from joincheck.experiments.loading import load_corpora
from joincheck.project import settings_of
from joincheck.transports.child import ChildError
from joincheck.transports.protocol import decode_event, encode_command
from joincheck_reference import references
from joincheck_reference.invariants import meets
from joincheck_reference.schemas import Schema, validator_of

LOADERS = {
    "graph": load_graph,
    "case": load_case,
    "baseline": Baseline.read,
    "report": lambda path: diff_files(path, path),
    "pipeline": validate,
    "experiment": lambda path: load_corpora(str(path)),
}
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)


def refusal(path, text, load=read_document):
    path.write_text(text)
    with pytest.raises(InputError) as error:
        load(path)
    return str(error.value).removeprefix(str(path))


def test_the_page_states_each_limit():
    page = (ROOT / "docs/limits.md").read_text()
    stated = {k: v for k, v in (vars(limits) | vars(references)).items() if k.startswith("MAX_")}
    assert [name for name, value in stated.items() if f" {value:,} " not in page] == []


@pytest.mark.parametrize("load", LOADERS.values(), ids=LOADERS)
def test_every_loader_keeps_to_the_limits(load, tmp_path):
    most = limits.MAX_REPORT_BYTES if load is LOADERS["report"] else MAX_BYTES
    large = refusal(tmp_path / "a.json", " " * most + "1", load)
    assert large == f": larger than the limit of {most:,} bytes"
    deep = refusal(tmp_path / "a.json", '{"a": "]]",\n"b":' + "[" * 100_000, load)
    assert deep == ":2:68: nested deeper than the limit of 64"
    bomb = refusal(tmp_path / "a.yaml", MERGE_BOMB, load)
    assert bomb.endswith(": written out, larger than the limit of 250,000 keys and values")


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.json", '{"a": 1,\n "\\u0061": 2}', ":2:2: the key 'a' appears twice"),
        ("a.json", '[{"a": "{"}, {"a": {"a": 1}},\n1e999]', ":2:1: 1e999 is not a JSON number"),
        ("a.json", "[true, -Infinity]", ":1:8: -Infinity is not a JSON number"),
        ("a.json", f"[1, {'9' * 5000}]", ":1:5: this integer exceeds the 53-bit range"),
        ("a.json", '["\\ud83d\\ude00", "\\ud83d"]', ":1:18: this string holds half of a surrogate"),
        ("a.yaml", "- 1\n" * MAX_YAML_VALUES, f":{MAX_YAML_VALUES}:3: written out, larger"),
        ("a.yaml", f"- &a {'x' * 10**6}\n" + "- *a\n" * 9, ":4:3: written out, larger"),
        ("a.yaml", "%TAG !a! b\n---\n1", ":1:1: tags are not supported"),
        ("a.toml", "#" * (limits.MAX_TOML_BYTES + 1), ": larger than the limit of 500,000 bytes"),
        ("a.toml", "a = 1\n" + "a." * 100_000 + "a = 1", ":2:1: nested deeper"),
        ("a.toml", "[" + "'a' . " * 100 + "a]", ":1:2: nested deeper"),
        ("a.toml", "# it's\na = " + "[" * 100_000, ":2:69: nested deeper"),
        ("a.toml", "a = ", ": cannot be read as TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_place_and_cause(name, text, complaint, tmp_path):
    load = read_toml if name.endswith("toml") else read_document
    assert refusal(tmp_path / name, text, load).startswith(complaint)


def test_the_settings_keep_to_the_limits(tmp_path):
    text = "a." * 100 + "a = 1"
    complaint = refusal(tmp_path / "pyproject.toml", text, lambda _: settings_of(tmp_path))
    assert "pyproject.toml:1:1: nested deeper" in complaint


def test_brackets_in_strings_and_comments_are_no_nesting(tmp_path):
    many = "[" * 100
    (tmp_path / "a.json").write_text(json.dumps(["\\", f'"{many}']))
    assert read_document(tmp_path / "a.json").data[1] == f'"{many}'
    (tmp_path / "a.toml").write_text(
        f"# {many}\na = ['''\n'{many}''', \"\"\"\"{many}\"\"\", '{many}']"
    )
    assert read_toml(tmp_path / "a.toml") == {"a": [f"'{many}", f'"{many}', many]}


@pytest.mark.parametrize("name", ["large.json", "large.yaml"])
def test_a_case_of_3200_nodes_loads(name, tmp_path):
    nodes = [node(f"n{i}", f"k{i}", f"n{i // 2}" if i else "") for i in range(3200)]
    moves = [[[each["id"], 1]] for each in nodes]
    small = {"version": 1, "graph": {"nodes": nodes}, "schedules": [{"moves": moves}]}
    (tmp_path / "small.json").write_text(json.dumps(small))
    case = load_case(tmp_path / "small.json")
    saved = case.save(tmp_path).read_text()
    text = saved if name.endswith("json") else yaml.dump(json.loads(saved), Dumper=yaml.CDumper)
    (tmp_path / name).write_text(text)
    assert load_case(tmp_path / name) == case


def test_a_list_that_is_far_too_long_is_one_error(tmp_path):
    text = json.dumps({"nodes": [1] * 100_000})
    [line] = refusal(tmp_path / "a.json", text, load_graph).splitlines()
    assert line.startswith(": nodes: more than")


RUN = b'{"type": "run", "graph": {"nodes": %b}, "request": {}, "quirks": {}}\n'
ANSWER = b'{"type": "answer", "answers": [{"id": 7, "ok": true, "writes": {}}]}'


def release(depth):
    return b'{"type": "release", "state": {"a": %b}}' % (b"[" * (depth - 2) + b"]" * (depth - 2))


def test_a_message_may_nest_to_the_limit_and_no_further():
    assert decode_event(release(MAX_MESSAGE_NESTING))["state"]
    with pytest.raises(ChildError, match="nested deeper than the limit of 200, at byte 234"):
        decode_event(release(MAX_MESSAGE_NESTING + 1))


def test_the_harness_neither_sends_nor_reads_a_message_past_the_limit():
    with pytest.raises(ChildError, match="cannot be sent a message larger than the limit"):
        encode_command({"type": "run", "request": {"a": "x" * MAX_BYTES}})
    child = Command(shlex.join([sys.executable, "-c", f"print('x' * {MAX_BYTES + 1})"]))
    with pytest.raises(AdapterError, match="larger than the limit of 4,000,000 bytes"):
        check(child)


@pytest.mark.parametrize(
    ("stdin", "complaint"),
    [
        (b"x" * (MAX_BYTES + 1), "larger than the limit"),
        (b"[" * 1000, "nested deeper than the limit"),
        (b'\n{"type": "end"}', 'sent "end" outside a run'),
        (RUN % b"1", '"nodes" is not a list'),
        (RUN % b"[]" + ANSWER, "answered call 7, which is not waiting"),
    ],
    ids=["large", "deep", "early", "no-nodes", "no-call"],
)
def test_serve_answers_a_bad_command_with_an_error(stdin, complaint):
    command = [sys.executable, "-m", "joincheck", "serve", GATHER]
    done = subprocess.run(command, input=stdin, capture_output=True)
    assert complaint in json.loads(done.stdout.splitlines()[-1])["message"]
    assert done.stderr == b""


@pytest.fixture(params=["server", "file"])
def outside(request, tmp_path):
    """The address of a schema that accepts anything. Fetching it would show as an acceptance."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

    (file := tmp_path / "outside.json").write_text("{}")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/outside.json"
        yield url if request.param == "server" else file.as_uri()
        server.shutdown()
    assert asked == []


def ways_to(uri):
    ref, base = {"$ref": uri}, uri.replace("outside", "base")
    return [
        ref,
        {"$id": base, "properties": {"a": {"$ref": "outside.json"}}},
        {"properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": ref}},
        {"properties": {"a": {"$ref": "#/default/0"}}, "default": [{"allOf": [ref]}]},
        {"dependencies": {"b": ["a"], "a": ref}},
    ]


def test_a_ref_to_the_outside_is_refused_wherever_a_schema_is_given(outside, tmp_path):
    study = read_document(ROOT / "docs/examples/study.yaml").data
    for schema in ways_to(outside):
        nodes = [node("a", "a")]
        for fields in (
            {"postconditions": [schema]},
            {"groups": [{"id": "g", "nodes": ["a"], "postconditions": [schema]}]},
            {"reducer_schemas": {"a": {"input": schema, "output": True}}},
        ):
            with pytest.raises(InputError, match=r"\$ref .* is not a place in this schema"):
                parse_graph({"nodes": nodes} | fields, "graph")
            assert "bad-schema" in [e.code for e in validate({"nodes": nodes} | fields).errors]
        with pytest.raises(InputError, match="is not a place in this schema"):
            check_reducer(lambda left, right: left, [{"a": 1}], input_schema=schema)
        next(iter(study["workflows"].values()))["postconditions"] = [schema]
        complaint = refusal(tmp_path / "study.json", json.dumps(study), LOADERS["experiment"])
        assert "is not a place in this schema" in complaint


def test_neither_library_fetches_even_what_was_not_refused(outside):
    for schema in ways_to(outside):
        with pytest.raises(Unresolvable):
            validator_of(schema).is_valid({"a": 1})
        with pytest.raises(Unresolvable):
            meets([schema], {"a": 1})
        with pytest.raises(references.BadReference):
            Schema(schema).accepts({"a": 1})


def chain(length, width):
    parts = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * width} for n in range(length)}
    return {"$ref": "#/$defs/0", "$defs": parts | {str(length): {}}}


@pytest.mark.parametrize(
    ("schema", "complaint"),
    [
        ({"items": {"not": {"$ref": "#/items"}}}, "leads back to itself"),
        (chain(20, 9), "over 10,000 parts"),
        (chain(2000, 1), "nests deeper than 64"),
        ({"items": {"$ref": "#/title"}, "title": "a"}, "does not lead to a schema"),
        ({"items": {"$ref": "#/allOf/x"}, "allOf": [{}]}, "is not a place"),
        ({"items": {"$schema": "urn:other"}}, "is not draft-07"),
        ({"pattern": "a{99999999999999999999}"}, "is not a 'regex'"),
    ],
)
def test_a_schema_that_could_not_be_used_is_refused(schema, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_graph({"nodes": [node("a")], "postconditions": [schema]}, "graph")


def test_a_schema_may_refer_to_itself_for_a_part_of_the_value():
    tree = {
        "$ref": "#/$defs/a",
        "$defs": {"a": {"type": "object", "additionalProperties": {"$ref": "#"}}},
    }
    graph = parse_graph({"nodes": [node("a")], "postconditions": [tree]}, "graph")
    assert [meets(graph.postconditions, {"a": {"b": each}}) for each in ({}, 1)] == [True, False]
