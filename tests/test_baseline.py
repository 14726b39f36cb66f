"""Baselines: what fails a run, what an update keeps, and the file as people save it."""

import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import node
from joincheck import InputError, check
from joincheck.baseline import Baseline
from joincheck.documents.yamltext import YamlDocument
from joincheck.documents.yamlwriting import yaml_text
from joincheck.files import schema_document
from joincheck.report import Change
from upgrades import (
    BlamesNobody,
    BreaksDown,
    DoesBoth,
    FailsOnlyOnRare,
    HidesItsState,
    SharesItsState,
    Sound,
)


@pytest.fixture(params=["baseline.json", "baseline.yaml"])
def file(request, tmp_path):
    return tmp_path / request.param


def against(file, executor, **options):
    return check(executor, cases=0, baseline=file, **options)


def record(file, executor, **options):
    return against(file, executor, update_baseline=True, **options)


def test_a_known_failure_passes_the_run_but_does_not_conform(file):
    assert record(file, BlamesNobody).exit_status == 0
    report = against(file, BlamesNobody)
    assert (report.exit_status, report.conforms, report.failed) == (0, False, ["stable-cause"])
    assert report.known["stable-cause"].startswith("Not yet explained: ")
    jsonschema.validate(json.loads(json.dumps(report.to_json())), schema_document("report"))


LOST = dict.fromkeys(["atomic-commit", "group-commit"], Change.LOST)


@pytest.mark.parametrize(
    ("before", "after", "departures"),
    [
        (BlamesNobody, DoesBoth, {"isolation": Change.NEW_FAILURE}),
        (BlamesNobody, Sound, {"stable-cause": Change.FIXED}),
        (Sound, HidesItsState, LOST | {"stable-cause": Change.LOST}),
        (HidesItsState, Sound, {}),
    ],
)
def test_what_departs_from_a_baseline(tmp_path, before, after, departures):
    file = tmp_path / "b.json"
    record(file, before)
    report = against(file, after)
    assert (report.standing.departures, report.exit_status) == (departures, bool(departures))
    record(file, after)
    assert against(file, after).standing.changes == {}


def test_a_run_that_would_miss_a_known_failure_does_not_take_it_for_fixed(file, tmp_path):
    rare = tmp_path / "rare.json"
    rare.write_text(json.dumps({"version": 1, "graph": {"nodes": [node("rare")]}}))
    record(file, FailsOnlyOnRare, corpus=[rare])
    assert check(FailsOnlyOnRare, cases=0).conforms
    assert list(against(file, FailsOnlyOnRare).known) == ["termination"]
    assert list(against(file, FailsOnlyOnRare, time_budget=1e-9).known) == ["termination"]


@pytest.mark.parametrize("limit", [{"only": ["stable-hash"]}, {"time_budget": 1e-9}])
def test_an_update_keeps_what_the_run_left_out(file, limit):
    record(file, BlamesNobody)
    before = file.read_bytes()
    record(file, BlamesNobody, **limit)
    assert file.read_bytes() == before


def test_only_the_selected_properties_can_depart(file):
    record(file, BlamesNobody)
    assert against(file, SharesItsState, only="stable-hash").exit_status == 0


def test_a_run_that_breaks_down_updates_nothing(file):
    record(file, BlamesNobody)
    before = file.read_bytes()
    assert record(file, BreaksDown).exit_status != 0
    assert file.read_bytes() == before


TYPED = """\
# Ours.
version: 1  # do not touch
known:
    # Fixed soon.
    isolation: &why >
        It is # not a comment,
        and long.
    # See the tracker.
    stable-cause: *why
passing: [stable-hash,  # the main one
    termination]
# The end.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_update_keeps_reasons_and_comments(tmp_path, encoding):
    file = tmp_path / "b.YML"
    file.write_text(TYPED, encoding, newline="\r\n")
    record(file, BlamesNobody)
    text = file.read_text()
    assert text.startswith(
        "# Ours.\n# do not touch\nversion: 1\nknown:\n  # See the tracker.\n"
        '  stable-cause: "It is # not a comment, and long.\\n"\n'
    )
    assert "\n# the main one\npassing:\n" in text
    assert text.endswith("# The end.\n")
    assert "Fixed soon" not in text


scalars = (
    st.text() | st.integers(-(2**52), 2**52) | st.floats(allow_nan=False, allow_infinity=False)
)
values = st.recursive(scalars, lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=8)


@given(values)
def test_what_is_written_as_yaml_reads_back(value):
    data = {"section": {"entry": value}}
    once = yaml_text(data, "")
    assert YamlDocument(once).data == data
    assert yaml_text(data, once) == once


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("version: 1\nknown:\n  isolation:\n", "b.yaml:3: the known failure isolation needs a"),
        ("version: 1\nknown: {isolation: ' '}", "needs a reason"),
        ("version: 1\npassing:\n- hold\n- Stable_Hash", "b.yaml:4: .* Did you mean 'stable-hash'"),
        ("version: 1\nknown:\n  hold: a\n  hold: b", "b.yaml:4:3: the key 'hold' appears twice"),
        ("version: 1\nknown: [hold]", "b.yaml: known: .* is not of type"),
        ("version: 1\ncases: {hold: {version: 1}}", "b.yaml: cases.hold: .*'graph' is a required"),
        ("version: 2", "needs a newer joincheck"),
        ("properties: {}", "this is a report"),
        ("some notes", "is not of type 'object'"),
    ],
)
def test_a_bad_baseline_is_refused_and_never_overwritten(tmp_path, text, complaint):
    file = tmp_path / "b.yaml"
    file.write_text(text)
    with pytest.raises(InputError, match=complaint):
        record(file, Sound)
    assert file.read_text() == text


def test_a_missing_baseline_is_an_error_and_an_empty_one_can_be_filled(file):
    with pytest.raises(InputError, match="--update-baseline records it"):
        against(file, Sound)
    file.touch()
    record(file, Sound)
    assert "stable-hash" in Baseline.read(file).passing


def test_the_terminal_names_each_departure(cli):
    options = "--cases", 0, "--baseline", "b.json"
    assert cli("run", "upgrades:DoesBoth", *options, "--update-baseline").returncode == 0
    done = cli("run", "upgrades:SharesItsState", *options)
    assert done.returncode == 1
    assert "CHANGED stable-cause   it is a known failure, and now passes" in done.stdout
    assert "known fail" in done.stdout
    assert "FAIL isolation" not in done.stdout
    assert "would overwrite" in cli("run", "reference", *options, "--json", "b.json").stderr
    assert list(json.loads(Path("b.json").read_text())["known"]) == ["isolation", "stable-cause"]
