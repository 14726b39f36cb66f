"""YAML means what the same JSON would, wherever a file is read."""

import json
from pathlib import Path

import pytest

from helpers import ROOT, STARTER
from joincheck import InputError
from joincheck.casefile import load_graph
from joincheck.documents import read_document
from joincheck.documents.limits import MAX_BYTES

EXAMPLE = ROOT / "docs/examples/reply.yaml"


@pytest.fixture
def read(tmp_path):
    def written(content, name="file.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_document(tmp_path / name)

    return written


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_is_the_same_graph_on_the_same_lines(encoding, tmp_path):
    path = tmp_path / "GRAPH.YML"
    path.write_text(EXAMPLE.read_text(), encoding, newline="\r\n")
    assert load_graph(path) == load_graph(EXAMPLE.with_suffix(".json"))
    assert read_document(path).position(("nodes", 0, "writes", 1)) == (10, 20)


@pytest.mark.parametrize("text", ["on", "no", "Yes", "y", "2024-01-02", "1:30", "1_000", "=", "<<"])
def test_what_yaml_1_1_would_convert_stays_a_string(text, read):
    assert read(f"key: {text}").data == {"key": text}


def test_scalars_are_those_of_the_core_schema(read):
    data = read("[010, 0o10, 0x10, -1, 1e3, .5, True, false, ~, null, '1', {a: }]").data
    assert repr(data) == "[10, 8, 16, -1, 1000.0, 0.5, True, False, None, None, '1', {'a': None}]"


def test_anchors_and_merge_keys_work_and_share_nothing(read):
    document = read(
        "%YAML 1.2\n---\n"
        "a: &a {x: [1], y: 1}  # a comment\n"
        "b: &b\n  <<: *a\n  y: 2\n"
        "c: {<<: [*b, *a], z: *b}\n"
    )
    data = document.data
    assert data["c"] == {"x": [1], "y": 2, "z": {"x": [1], "y": 2}}
    assert data["a"]["x"] is not data["b"]["x"]
    assert [document.position(("c", key)).line for key in ("x", "y", "absent")] == [3, 6, 7]


def bomb(form):
    levels = (f"a{n}: &a{n} {form % ', '.join([f'*a{n - 1}'] * 9)}" for n in range(1, 30))
    return "\n".join(["a0: &a0 {x: 1}", *levels])


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("a: 1\nb: 2\n'a': 3", ":3:1: the key 'a' appears twice, first on line 1"),
        ("a: {<<: {x: 1, x: 2}}", ":1:16: the key 'x' appears twice"),
        ("a: 1\n200: ok", ":2:1: a key must be a string. Put it in quotes: '200'"),
        ("true: 1", ":1:1: a key must be a string"),
        ("a: {{ template }}", ":1:5: a key must be a string, not a list or a mapping"),
        ("a: 1\n---\na: 2", ":2:1: a second YAML document"),
        ("a: 1\nb: !!set {x}", ":2:4: tags such as !!set are not supported"),
        ("a: !include other.yaml", ":1:4: tags such as !include"),
        ("a: 1\nb: .nan", ":2:4: .nan is not a JSON number"),
        ("a: [-.inf]", ":1:5: -.inf is not a JSON number"),
        ("a: 1e999", ":1:4: 1e999 is not a JSON number"),
        (f"a: {2**53}", ":1:4: this integer exceeds the 53-bit range"),
        ("a: " + "9" * 5000, ":1:4: this integer exceeds"),
        ("a: &a [*a]", ":1:8: *a names no anchor that ends before it"),
        ("a: {<<: 1}", ":1:9: not YAML: expected a mapping"),
        ("a:\n\t- b", r"from line 2), at '\t- b'"),
        ("a: [${B}]", "Put a ${...} in quotes"),
        ("a: [b\nc: d", "from line 1"),
        ("é: 1\nb: \x1b", ":2:4: not YAML: control characters"),
        ("a: 1\nb: é".encode("cp1252"), ":2:4: not UTF-8 or UTF-16 text"),
        ("# nothing\n", ": the file is empty"),
        ("[" * 100, ":1:65: nested deeper than the limit of 64"),
        ("[" * 1_000_000, " nest"),
        ("- " * 1_000_000, ":1:129: nested deeper"),
        (f"a: &a {'[' * 40}{']' * 40}\nb: {'[' * 40}*a{']' * 40}", ":2:44: nested deeper"),
        (bomb("[%s]"), "written out, larger than the limit"),
        (bomb("{<<: [%s]}"), "written out, larger than the limit"),
        ("#" * (MAX_BYTES + 1), ": larger than the limit"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_json_cannot_mean_is_refused_with_its_line(content, complaint, read, tmp_path):
    with pytest.raises(InputError) as error:
        read(content)
    assert str(error.value).startswith(str(tmp_path / "file.yaml"))
    assert complaint in str(error.value)


@pytest.mark.parametrize("name", ["file.json", "file.yaml"])
def test_both_formats_nest_equally_deep(name, read):
    assert read("[" * 64 + "]" * 64, name).data
    with pytest.raises(InputError, match="nested deeper"):
        read("[" * 65 + "]" * 65, name)


@pytest.mark.parametrize("escaped", [True, False])
def test_json_has_positions_too(escaped, read):
    text = json.dumps({"a/b": 1, "é": [0, {"x": 1}]}, indent="\t", ensure_ascii=escaped)
    document = read(text.replace("\n", "\r\n"), "file.json")
    places = ("a/b",), ("é", 1, "x"), ("é", 1, "absent"), ()
    assert list(map(document.position, places)) == [(2, 2), (6, 4), (5, 3), (1, 1)]


def test_run_and_replay_read_yaml(cli):
    Path("cases").mkdir()
    Path("graph.yaml").write_text("nodes: [{id: on, writes: [x]}]")
    Path("cases/one.yml").write_text("version: 1\ngraph:\n  nodes: [{id: no}]")
    arguments = "--graph", "graph.yaml", "--corpus", "cases", "--cases", 0
    assert "(2 cases" in cli("run", STARTER, *arguments).stdout
    assert cli("replay", "cases/one.yml", STARTER).returncode == 0
