"""Lints the directed and contract cases, and holds each expectation against the reference."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from helpers import ROOT
from joincheck.casefile import load_case
from joincheck.corpus import CONTRACT, DIRECTED
from joincheck.expecting import disagreements
from joincheck.features import FEATURES, features_used
from joincheck.files import format_json, schema_document
from joincheck_reference.admission import dynamic
from joincheck_reference.values import freeze

CONTRACT_FILES = sorted(CONTRACT.rglob("*.json"))
FILES = [*sorted(DIRECTED.rglob("*.json")), *CONTRACT_FILES]
FEWEST = {"admission": 55, "branches": 20, "criteria": 20, "experiments": 10, "fixtures": 30}

WRONG = {
    "decision": ("fixtures/required-times-out", "released"),
    "reason": ("fixtures/required-times-out", "deadline"),
    "cause": ("fixtures/required-times-out", "answer"),
    "state": ("fixtures/duplicate-completion", {"verdict": "fail", "reply": "answer1"}),
    "errors": ("admission/cycle-of-two", ["topology cycle risk"]),
    "calls": ("fixtures/restart-during-a-call", {"answer": 1}),
    "steps": ("fixtures/cancel-in-three-states", {"format": "cancelled"}),
    "boundaries": ("admission/example", ["final", "input"]),
    "late": ("fixtures/optional-completes-after-release", []),
    "used": ("fixtures/cancel-and-reconcile", 7),
    "unused": ("fixtures/cancel-and-reconcile", 0),
    "hold": ("fixtures/hold-resolved", "expired"),
    "receipt": ("branches/later-declared-wins", {"conflicts": []}),
}
"""For each key of an expectation, a case and a value that is wrong for it."""


def name(path):
    return path.relative_to(DIRECTED.parent).with_suffix("").as_posix()


def expecting(stem, **changes):
    saved = load_case(CONTRACT / f"{stem}.json")
    return replace(saved, expect=saved.expect | changes)


def alike(cases, key):
    groups = defaultdict(list)
    for path, saved in cases.items():
        groups[key(saved)].append(name(path))
    return [each for each in groups.values() if len(each) > 1]


@pytest.fixture(scope="module")
def cases():
    return {path: load_case(path) for path in FILES}


def test_each_case_says_something_of_its_own(cases):
    assert [name(path) for path, each in cases.items() if not (each.about or "").strip()] == []
    assert list(alike(cases, lambda saved: saved.about)) == []


def test_no_two_cases_are_the_same(cases):
    def content(saved):
        return freeze(replace(saved, about=None, expect=None, schedules=()).to_json())

    assert alike(cases, content) == []


def test_files_are_in_canonical_format():
    def is_canonical(path):
        text = path.read_text("utf-8")
        return text == format_json(json.loads(text)) + "\n"

    assert [name(path) for path in FILES if not is_canonical(path)] == []


@pytest.mark.parametrize("path", CONTRACT_FILES, ids=name)
def test_the_reference_does_what_is_expected(cases, path):
    assert cases[path].expect
    assert disagreements(cases[path]) == []


def test_each_folder_has_its_cases():
    counts = Counter(path.parent.relative_to(CONTRACT).as_posix() for path in CONTRACT_FILES)
    assert counts.keys() == FEWEST.keys()
    assert [folder for folder, fewest in FEWEST.items() if counts[folder] < fewest] == []
    numbers = {path.name[:2] for path in (CONTRACT / "experiments").glob("*.json")}
    assert numbers == {f"{number:02}" for number in range(1, 11)}


def test_every_admission_code_is_expected(cases):
    page = (ROOT / "docs/admission.md").read_text("utf-8")
    tables = re.findall(r"^\|(?: Layer \|)? Code \|.*?\n\n", page, re.M | re.S)
    codes = re.findall(r"^\|(?: `\w+` \|| \|)? `([a-z-]+)` \|", "".join(tables), re.M)
    errors = [error for path in CONTRACT_FILES for error in cases[path].expect.get("errors", ())]
    assert codes
    assert {error.split()[1] for error in errors} == set(codes) - {
        rule.code for rule in dynamic.RULES
    }


def test_every_decision_and_reason_is_expected(cases):
    keys = schema_document("case")["definitions"]["expect"]["properties"]
    for key in ("decision", "reason"):
        expected = {cases[path].expect.get(key) for path in CONTRACT_FILES}
        assert set(keys[key]["enum"]) - expected == set()


def test_every_feature_has_a_case(cases):
    used = set().union(*(features_used(each.case) for each in cases.values()))
    assert FEATURES.keys() - used == {"status"}  # which every case tries


def test_every_key_of_an_expectation_is_tried():
    keys = schema_document("case")["definitions"]["expect"]["properties"]
    assert keys.keys() == {"profile", *WRONG}


@pytest.mark.parametrize("key", WRONG)
def test_a_wrong_expectation_is_caught(key):
    stem, value = WRONG[key]
    [found] = disagreements(expecting(stem, **{key: value}))
    assert found.startswith(f"expect.{key} is ")


def test_the_wrong_profile_is_caught():
    found = disagreements(expecting("branches/later-declared-wins", profile="fail_closed"))
    assert found[0].startswith("expect.decision is ")


def test_an_expectation_without_schedules_must_hold_under_all():
    assert disagreements(replace(expecting("fixtures/cancel-in-three-states"), schedules=()))
