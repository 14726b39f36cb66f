"""Graph and case files: as people save them, and as they get them wrong."""

import json

import pytest

from helpers import ROOT, node
from joincheck import InputError
from joincheck.casefile import load_case, load_graph
from joincheck.corpus import DIRECTED, load_corpus
from joincheck.documents.limits import MAX_BYTES
from joincheck.files import write_json
from joincheck_reference.schemas import GRAPH_SCHEMA

EXAMPLE = ROOT / "docs/examples/reply.json"
MOST = GRAPH_SCHEMA.document["properties"]["nodes"]["maxItems"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_graph(encoding, tmp_path):
    path = tmp_path / "graph.json"
    path.write_text(f"\n\n{EXAMPLE.read_text()}\n", encoding, newline="\r\n")
    assert load_graph(path) == load_graph(EXAMPLE)


def graph_text(*nodes, **fields):
    return json.dumps({"nodes": nodes, **fields})


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "bad.json:1:1: not JSON"),
        ('{"nodes": [\n  {"id": "a"},\n]}', "not JSON"),
        ('{"nodes": [], "nodes": []}', "bad.json:1:15: the key 'nodes' appears twice"),
        ('{"nodes": NaN}', "NaN is not a JSON number"),
        ("[" * 100 + "]" * 100, "nested deeper than the limit of 64"),
        ("[" * 100_000, "nested deeper than the limit of 64"),
        (" " * (MAX_BYTES + 1), "larger than the limit"),
        ("[]", "top level: [] is not of type 'object'"),
        (graph_text(node("a"), version=2), "version 2 needs a newer joincheck"),
        (graph_text(node("a", depends=["b"])), "nodes[0]: Additional properties"),
        (graph_text(node("a", on_failure="Block")), "nodes[0].on_failure: 'Block' is not one of"),
        (graph_text(node("a", "x..y")), "nodes[0].writes[0]: 'x..y' is not a path"),
        (graph_text(*(node(f"n{i}") for i in range(MOST + 1))), f"more than {MOST} entries"),
        (graph_text(node("a", after="b")), "node 'a' depends on a node that is not declared"),
        (graph_text(node("a", "x x.y")), "writes both 'x' and 'x.y'"),
        (graph_text(node("a"), postconditions=[{"$ref": "other.json"}]), "postconditions[0]: $ref"),
        ('{"version": 1, "graph": {}}', "this is a case, not a graph"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_graph_is_refused_with_its_place_and_cause(text, complaint, tmp_path):
    path = tmp_path / "bad.json"
    path.write_text(text)
    with pytest.raises(InputError) as error:
        load_graph(path)
    assert str(error.value).startswith(str(path))
    assert complaint in str(error.value)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"steps": {"z": [{}]}}, "the graph has no node 'z'"),
        ({"steps": {"a": [{"writes": {}}]}}, "steps.a[0]: succeeds without writing every"),
        ({"steps": {"a": [{"writes": {"x": "text"}}]}}, "that sum cannot fold"),
        ({"steps": {"a": [{"delay_ms": 1000}]}}, "too close to its deadline"),
        ({"steps": {"b": [{"act": "hang"}]}}, "hangs, but the node is not detached"),
        ({"request": {"x": [1]}}, "request: 'x' holds something"),
        ({"request": {"y": 2**60}}, "53-bit"),
        ({"schedules": [{"moves": ["a"]}]}, "schedules[0].moves[0]"),
    ],
)
def test_a_case_on_which_correct_executors_could_differ_is_refused(fields, complaint, tmp_path):
    graph = {"nodes": [node("a", "x", timeout_ms=1000), node("b")], "reducers": {"x": "sum"}}
    write_json(tmp_path / "case.json", {"version": 1, "graph": graph} | fields)
    with pytest.raises(InputError) as error:
        load_case(tmp_path / "case.json")
    assert complaint in str(error.value)


def test_every_directed_case_says_what_it_is_for():
    files = load_corpus([DIRECTED])
    assert len(files) > 100
    assert [path.name for path, each in files if not each.about] == []
