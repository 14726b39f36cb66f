"""`joincheck validate` on graphs and cases: every error, none invented, and fixes that work."""

import json
import re
import shlex
from collections import Counter
from copy import deepcopy
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import ROOT, graph, node
from joincheck import InputError, validate
from joincheck.cli.options import ProfileName
from joincheck.files import schema_document
from joincheck_reference import Graph, Plan, Profile, problems
from joincheck_reference.admission.shape import limit_problems

PAGE = (ROOT / "docs/validate.md").read_text("utf-8")
REGISTRY = {
    "tools": {"t@1": {"reads": ["in"], "placements": ["local"]}},
    "destinations": ["log"],
    "caller": {"tools": ["t@1"], "reads": ["in"]},
}
EVERYTHING = {
    "limits": {"timeout_ms": 60_000},
    "reducers": {"notes": "append"},
    "postconditions": [{"type": "object"}],
    "registry": REGISTRY,
    "hold": {"owner": "desk", "expires_ms": 1000},
    "groups": [{"id": "g", "nodes": ["a", "b"], "postconditions": [True]}],
    "loops": [{"nodes": ["p", "q"], "while": {"path": "go", "equals": True}, "max_laps": 2}],
    "nodes": [
        node("first", "seen", phase="input"),
        node("second", "seen", "first", phase="input"),
        node("a", "x notes", tool="t@1", reads=["in"], placement="local", destination="log"),
        node("b", "x.y notes", on_failure="hold", timeout_ms=60_000, reads=["seen"]),
        node("join", "x", "a b", joins=["x"]),
        node("p", "go"),
        node("q", "draft", when={"path": "in", "equals": 1}),
        node("after", "draft", "p"),
        node("soft", required=False, on_failure="continue_without_result", deletes=["old"]),
        node("log", phase="trace", wait=False, required=False),
    ],
}


def found(*nodes, **fields):
    findings = validate({"nodes": list(nodes), **fields}).findings
    return sorted(" ".join((each.code, *each.nodes)) for each in findings)


def conflicts(validation):
    return [each for each in validation.findings if each.code.startswith("conflict")]


def test_every_layer_is_reported_at_once():
    assert found(
        node("a", after="b", timeout_ms=1.5),
        node("b", after="a", priority=1),
        node("c", "x", retries="twice"),
        node("d", "x", timeout_ms=30_001),
        node("f", reads=["x", "..", "x"]),
        node("g", tool="other@1"),
        node("h", tool="t@1", reads=["in"]),
        node("i", "y y.z"),
        node("j", after="nobody"),
        registry=REGISTRY | {"caller": {"tools": [], "reads": None}},
        postconditions=[3, {"type": "thing"}],
        max_parallel=9,
    ) == [
        "ambiguous-write i",
        "bad-format f",
        "bad-schema",
        "conflict-exact c d",
        "cycle a",
        "cycle b",
        "missing-dependency j",
        "out-of-range",
        "out-of-range d",
        "repeated-entry f",
        "stale-read f",
        "ungranted-tool h",
        "unknown-field b",
        "unregistered-tool g",
        "wrong-type",
        "wrong-type a",
        "wrong-type c",
    ]


def places(value, place=()):
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*place, key)
            yield from places(each, (*place, key))


def changed(data, place, change):
    data = holder = deepcopy(data)
    for key in place[:-1]:
        holder = holder[key]
    change(holder, place[-1])
    return data


def test_one_slip_of_shape_anywhere_has_no_consequences():
    assert validate(EVERYTHING).findings == ()
    for place in places(EVERYTHING):
        if "postconditions" in place[:-2]:
            continue
        wrapped = changed(EVERYTHING, place, wrap)
        assert {each.layer for each in validate(wrapped).findings} == {"shape"}, place


def wrap(holder, key):
    """The value has the wrong type wherever it is, and still shows what was meant."""
    holder[key] = [[holder[key]]]


def test_a_misspelled_field_has_no_consequences():
    for place in places(EVERYTHING):
        if isinstance(place[-1], str) and not {"postconditions", "reducers"} & set(place[:-1]):
            if place[-1] == "t@1":
                continue
            data = changed(EVERYTHING, place, lambda at, key: at.update({key + "s": at.pop(key)}))
            codes = {each.code for each in validate(data).findings}
            assert "unknown-field" in codes
            assert codes <= {"unknown-field", "missing-field"}, place


JUNK = st.sampled_from([None, True, 0, 1.5, "", "a", "x", [], ["a", "a"], [[]], {}, {"id": 1}])


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(list(places(EVERYTHING))), JUNK), min_size=1, max_size=4))
def test_any_damage_gives_findings_that_can_be_written(damage):
    data = EVERYTHING
    for place, junk in sorted(damage, key=lambda each: -len(each[0])):
        data = changed(data, place, lambda at, key, junk=junk: at.__setitem__(key, junk))
    report = json.loads(json.dumps(validate(data).to_json()))
    jsonschema.validate(report, schema_document("validation")["properties"]["files"]["items"])


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ([node("a", "x"), node("b", "x", "aa")], ["missing-dependency b"]),
        ([node("a", "x"), node("a", "x")], ["duplicate-id a"]),
        ([node("a", "x", "b"), node("b", "x", "a")], ["cycle a", "cycle b"]),
        ([node("a", "x", "a"), node("b", "x")], ["conflict-exact a b", "cycle a"]),
        (
            [node("a", "x"), node("b", "x"), node("j", "x", "a bb", joins=["x"])],
            ["missing-dependency j"],
        ),
        (
            [node("a", after="gone"), node("b", "x", "a"), node("c", "x", "a")],
            ["conflict-exact b c", "missing-dependency a"],
        ),
    ],
)
def test_a_broken_edge_hides_only_the_conflicts_that_mending_it_could_end(nodes, expected):
    assert found(*nodes) == expected


def test_a_crossing_in_a_later_lap_is_reported_on_the_declared_node():
    nodes = node("a"), node("b"), node("c", after="a b"), node("d", after="b")
    loop = {"nodes": list("abcd"), "while": {"path": "go", "equals": True}, "max_laps": 2}
    assert found(*nodes, loops=[loop], branches=True) == [f"crossed-branches {n}" for n in "abcd"]


PATHS = st.lists(st.sampled_from(["x", "x.a", "x.b", "x.a.k", "y"]), max_size=2, unique=True)


@st.composite
def graphs(draw, sound=True):
    """Dense in overlaps, and with each feature that bears on order."""
    names = [f"n{number}" for number in range(draw(st.integers(2, 6)))]

    def seldom(strategy, usual):
        return draw(strategy) if draw(st.integers(0, 5)) == 5 else usual

    nodes = []
    for index, name in enumerate(names):
        before = names[:index] if sound else [*names, "gone"]
        writes = draw(PATHS)
        detached = seldom(st.just({"wait": False, "required": False}), {})
        nodes.append(
            {
                "id": name if sound else seldom(st.sampled_from(names), name),
                "depends_on": [each for each in before if draw(st.integers(0, 3)) == 3],
                "writes": writes,
                "deletes": [path for path in seldom(PATHS, []) if path not in writes],
                "reads": seldom(PATHS, None),
                "joins": writes if draw(st.booleans()) and not detached else [],
                "phase": seldom(st.just("input"), "output"),
                **detached,
            }
        )
    members = st.lists(st.sampled_from(names), min_size=1, max_size=3, unique=True)
    loop = {"while": {"path": "go", "equals": True}, "max_laps": 2}
    return {
        "nodes": draw(st.permutations(nodes)),
        "reducers": seldom(st.just({"x.a": "append"}), {}),
        "loops": [loop | {"nodes": each} for each in seldom(st.tuples(members), ())],
        "branches": seldom(st.just(True), False),
        "exclusive_slots": seldom(st.just(True), False),
    }


def reference_conflicts(data):
    return {
        (
            "conflict-exact" if pair.outer_path == pair.inner_path else "conflict-nested",
            pair.outer_path,
            frozenset((pair.outer.step, pair.inner.step)),
        )
        for pair in Plan(Graph.from_json(data)).conflicts
    }


def reference_errors(data):
    whole = Graph.from_json(data)
    errors = (*problems(whole), *limit_problems(whole))
    return {(each.code, each.node and each.node.partition(" (lap")[0]) for each in errors}


def has_an_order(errors):
    structure = "duplicate|missing|cycle|phase|detached-dep|bad-loop|leaky|crossed"
    return not any(re.match(structure, code) for code, _ in errors)


@settings(max_examples=300)
@given(graphs() | graphs(sound=False))
def test_it_finds_what_the_reference_defines(data):
    validation, errors = validate(data), reference_errors(data)
    ours = {(each.code, *each.nodes) for each in validation.errors}
    assert errors <= ours
    if has_an_order(errors):
        assert errors == {e for e in ours if not e[0].startswith(("conflict", "ambiguous"))}
        pairs = reference_conflicts(data)
        groups = [(each.code, each.path, set(each.nodes)) for each in conflicts(validation)]
        for code, path, pair in pairs:
            assert any(group[:2] == (code, path) and pair <= group[2] for group in groups)
        for code, path, names in groups:
            within = [each[2] for each in pairs if each[:2] == (code, path) and each[2] <= names]
            assert set().union(*within) == names


def with_fix(data, fix):
    data = deepcopy(data)
    data["reducers"] = data.get("reducers", {}) | fix.additions.get("reducers", {})
    for addition in fix.additions.get("nodes", ()):
        target = next((each for each in data["nodes"] if each["id"] == addition["id"]), None)
        if target is None:
            data["nodes"].append(addition)
            continue
        for field in addition.keys() - {"id"}:
            target[field] = target.get(field, []) + addition[field]
    return data


def test_each_suggestion_ends_its_conflict_and_breaks_nothing():
    kinds = Counter()

    @settings(max_examples=250)
    @given(graphs())
    def check(data):
        errors = reference_errors(data)
        for conflict in conflicts(validate(data)) if has_an_order(errors) else ():
            for fix in conflict.fixes:
                kinds[fix.kind] += 1
                fixed = with_fix(data, fix)
                assert not [e for e in validate(fixed).errors if e.layer == "shape"]
                assert reference_errors(fixed) <= errors
                assert not [
                    pair
                    for code, path, pair in reference_conflicts(fixed)
                    if (code, path) == (conflict.code, conflict.path) and pair & {*conflict.nodes}
                ]

    check()
    assert min(kinds[kind] for kind in ("dependency", "join", "reducer")) >= 10


DETACHED = {"wait": False, "required": False}


@pytest.mark.parametrize(
    ("nodes", "fields", "kinds"),
    [
        ([node("a", "x"), node("b", "x")], {}, "dependency join reducer"),
        ([node("a", "x"), node("b", "x.y")], {}, "dependency join"),
        ([node("a", "x"), node("b", deletes=["x"])], {}, "dependency"),
        ([node("a", "x", **DETACHED), node("b", "x")], {}, "dependency reducer"),
        ([node("a", "x", **DETACHED), node("b", "x", **DETACHED)], {}, "reducer"),
        ([node("a", "x"), node("b", "x")], {"exclusive_slots": True}, "reducer"),
        ([node("a", "x"), node("b", "x")], {"limits": {"nodes": 2}}, "dependency reducer"),
        ([node("a", "x"), node("b", "x"), node("c", "x.y", "a b")], {}, "dependency join"),
        ([node("a", "x", **DETACHED), node("b", "x.y", **DETACHED)], {}, ""),
    ],
)
def test_only_what_works_is_suggested(nodes, fields, kinds):
    [conflict] = conflicts(validate({"nodes": nodes, **fields}))
    assert [fix.kind for fix in conflict.fixes] == kinds.split()
    assert ("write different paths" in conflict.message) == (not kinds)


@pytest.mark.parametrize(
    ("nodes", "fields", "winner"),
    [
        ([node("b", "x"), node("a", "x")], {}, "'a' wins, as"),
        ([node("b", "x"), node("a", "x", **DETACHED)], {}, "'b' wins: detached"),
        ([node("a"), node("b", "x", "a"), node("c", "x")], {}, "'b' wins in canonical order"),
        ([node("a"), node("b", "x", "a"), node("c", "x")], {"branches": True}, "'c' wins, as"),
    ],
)
def test_under_declaration_order_a_conflict_is_a_note_on_the_winner(nodes, fields, winner):
    validation = validate({"nodes": nodes, **fields}, profile="declaration_order")
    [note] = validation.notes
    assert validation.valid
    assert winner in note.message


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


def test_a_thousand_writers_of_one_path_are_one_conflict(cli):
    data = {"nodes": [node(f"n{i}", "x") for i in range(1000)], "limits": {"nodes": 1000}}
    Path("g.json").write_text(json.dumps(data))
    assert len(cli("validate", "g.json").stdout) < 1000
    [conflict] = validate(data).findings
    assert len(conflict.nodes) == 1000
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
