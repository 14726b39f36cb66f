"""`joincheck validate` on files and cases, as a command and as its manual shows it."""

import json
import re
import shlex
from pathlib import Path

import jsonschema
import pytest
import yaml

from helpers import ROOT, graph, node
from joincheck import InputError, validate
from joincheck.cli.options import ProfileName
from joincheck.files import schema_document
from joincheck_reference import Profile
from sample_graphs import (
    EVERYTHING,
    with_fix,
)

PAGE = (ROOT / "docs/validate.md").read_text("utf-8")


def test_the_command_offers_every_profile():
    assert list(ProfileName) == list(Profile)
    with pytest.raises(InputError, match="Did you mean 'fail_closed'"):
        validate(EVERYTHING, profile="fail-closed")


def test_json_yaml_a_dict_and_a_graph_give_equal_results(tmp_path):
    nodes = [node("a", "x", "a"), node("b", "x", retries=-1), node("c", after="d", wait=False)]
    data = {"nodes": nodes, "max_parallel": 9}
    (tmp_path / "g.json").write_text(json.dumps(data, indent=1))
    (tmp_path / "g.yaml").write_text(yaml.safe_dump(data))
    sources = data, graph(*nodes, max_parallel=9), tmp_path / "g.json", str(tmp_path / "g.yaml")
    first, *others = map(validate, sources)
    assert len(first.errors) == 6
    assert others == [first] * 3
    for validation in others[1:]:
        [error] = [each for each in validation.errors if each.place[-1] == "retries"]
        line = error.file.read_text().splitlines()[error.line - 1]
        assert line[error.column - 1 :].lstrip('"').startswith("retries")


@pytest.mark.parametrize("value", [{"a"}, float("nan"), {1: 2}, 2**60, object()])
def test_python_data_that_no_file_could_hold_is_refused(value):
    with pytest.raises(InputError, match=r"^graph: "):
        validate({"nodes": [node("a")], "postconditions": [{"const": value}]})


def test_as_many_writers_of_one_path_as_a_graph_can_have_are_one_conflict(cli):
    data = {"nodes": [node(f"n{i}", "x") for i in range(5000)], "limits": {"nodes": 5000}}
    Path("g.json").write_text(json.dumps(data))
    assert len(cli("validate", "g.json").stdout) < 1000
    [conflict] = validate(data).findings
    assert len(conflict.nodes) == 5000
    assert [validate(with_fix(data, fix)).valid for fix in conflict.fixes] == [True, True]


def test_the_terminal_is_spared_what_the_report_holds(cli):
    nodes = [node(f"n{i}", f"x{i // 2}", retries=-1) for i in range(1000)]
    Path("g.json").write_text(json.dumps({"nodes": nodes, "limits": {"nodes": 1000}}))
    shown = cli("validate", "g.json", "--json", "r.json").stdout
    assert "950 more of out-of-range" in shown
    assert len(shown.splitlines()) < 300
    assert len(json.loads(Path("r.json").read_text())["files"][0]["findings"]) == 1500


def test_an_unreadable_file_does_not_stop_the_others(cli):
    Path("graphs/empty").mkdir(parents=True)
    Path("graphs/bad.yml").write_text("nodes: [")
    Path("graphs/good.yaml").write_text("nodes: [{id: a}]")
    Path("graphs/loud.json").write_text(json.dumps({"nodes": [node("a")], "\x1b[2J[b]": 1}))
    done = cli("validate", "gone.json", "graphs/empty", "graphs", "--json", "r.json")
    assert done.returncode == 2
    assert "graphs/bad.yml:2:1: not YAML" in done.stderr
    assert r"the field '\x1b[2J[b]' is unknown" in done.stdout
    report = json.loads(Path("r.json").read_text())
    jsonschema.validate(report, schema_document("validation"))
    assert [each["valid"] for each in report["files"]] == [True, False]
    assert len(report["unreadable"]) == 3


def test_the_report_never_replaces_a_file_that_is_checked(cli):
    Path("g.json").write_text('{"nodes": [{"id": "a"}]}')
    assert "would overwrite" in cli("validate", ".", "--json", "g.json").stderr
    assert cli("validate", "g.json").returncode == 0


CASE = """\
version: 1
graph:
  nodes: [{id: a, writes: [x]}]
steps:
  a:
    - act: fail
expect:
  decision: blocked
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", []),
        ("id: a,", "id: a, wait: no, retries: -1,", [("out-of-range", 3), ("wrong-type", 3)]),
        ("act: fail", "act: hang", [("bad-case", 6)]),
        ("version: 1", "version: 1\nproperty: stable", [("bad-case", 2)]),
        ("blocked", "released", [("wrong-expectation", 8)]),
    ],
)
def test_a_case_is_linted(old, new, expected, tmp_path):
    (tmp_path / "case.yaml").write_text(CASE.replace(old, new))
    assert [(e.code, e.line) for e in validate(tmp_path / "case.yaml").findings] == expected


def test_a_case_may_be_about_an_invalid_graph():
    data = {"version": 1, "graph": {"nodes": [node("a", after="a")]}}
    assert validate(data | {"expect": {"decision": "invalid"}}).valid


@pytest.mark.parametrize("transcript", re.findall(r"```console\n\$ (.*?)```", PAGE, re.S))
def test_the_manuals_commands_print_what_it_says(transcript, cli, monkeypatch):
    command, _, output = transcript.partition("\n")
    monkeypatch.chdir(ROOT / "docs/examples")
    done = cli(*shlex.split(command)[1:])
    assert (done.stdout, done.returncode) == (output, 1)


def test_the_manuals_python_runs(monkeypatch):
    monkeypatch.chdir(ROOT / "docs/examples")
    blocks = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    assert blocks
    for block in blocks:
        exec(block, {})
