"""Saved counterexamples: replayed first, judged as fixed or not, and promoted."""

import json
from pathlib import Path

import pytest

from helpers import node
from joincheck import check, replay
from joincheck.corpus import DIRECTED
from joincheck.keeping import NotWritten
from upgrades import BlamesNobody, DoesBoth, FailsOnlyOnRare, HidesItsState, SharesItsState, Sound


def write_case(path, *nodes, **fields):
    path.write_text(json.dumps({"version": 1, "graph": {"nodes": list(nodes)}, **fields}))
    return path


def statuses(report):
    return [each.status for each in report.replayed]


def test_a_saved_case_fails_a_run_that_would_not_find_it(tmp_path):
    rare = write_case(tmp_path / "rare.json", node("rare"), node("b"))
    check(FailsOnlyOnRare, cases=0, corpus=rare, save_to=tmp_path / "saved")
    again = check(FailsOnlyOnRare, cases=0, save_to=tmp_path / "saved")
    assert (again.failed, statuses(again)) == (["termination"], ["still failing"])
    fixed = check(Sound, cases=0, save_to=tmp_path / "saved")
    assert (fixed.conforms, statuses(fixed)) == (True, ["fixed"])


def test_saved_cases_change_nothing_else_of_a_report(tmp_path):
    first, second = (check(DoesBoth, cases=10, save_to=tmp_path).to_json() for _ in range(2))
    assert len(second["replayed"]) == len(list(tmp_path.iterdir())) == 2
    assert first == second | {"replayed": []}


def test_what_else_is_in_the_folder_does_not_stop_a_run(tmp_path):
    (tmp_path / "report.json").write_text("{}")
    (tmp_path / "isolation-00000000.json").write_text('{"version": 1, "gra')
    write_case(tmp_path / "attempts-00000000.json", node("a", retries=1), property="attempts")
    one_worker = [{"moves": [], "max_parallel": 1}]
    write_case(tmp_path / "max-parallel-00000000.json", node("a"), node("b"), schedules=one_worker)
    report = check(Sound, cases=0, save_to=tmp_path)
    assert (report.conforms, statuses(report)) == (True, ["broken"])


def test_a_folder_that_cannot_be_written_does_not_cost_the_report(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NotWritten, match="cannot write") as caught:
        check(BlamesNobody, cases=0, save_to=tmp_path / "file/below")
    assert caught.value.report.failed == ["stable-cause"]


FAILING = {"steps": {"a": [{"act": "fail"}]}}


@pytest.mark.parametrize(
    ("name", "executor", "status", "exit_status"),
    [
        ("stable-cause", BlamesNobody, "still failing", 1),
        ("stable-cause", Sound, "fixed", 0),
        ("atomic-commit", BlamesNobody, "fixed", 1),
        ("conflict-exact", BlamesNobody, "still failing", 1),
        ("atomic-commit", HidesItsState, "broken", 2),
        (None, BlamesNobody, "fails", 1),
        (None, Sound, "passes", 0),
    ],
)
def test_what_replay_says(tmp_path, name, executor, status, exit_status):
    named = {"property": name} if name else {}
    report = replay(write_case(tmp_path / "c.json", node("a", "x"), **FAILING, **named), executor)
    assert (statuses(report), report.exit_status) == ([status], exit_status)


def test_a_known_failure_does_not_spoil_a_fix(tmp_path):
    file = write_case(tmp_path / "c.json", node("a", "x"), **FAILING, property="atomic-commit")
    check(BlamesNobody, cases=0, baseline=tmp_path / "b.json", update_baseline=True)
    report = replay(file, BlamesNobody, baseline=tmp_path / "b.json")
    assert (statuses(report), report.exit_status) == (["fixed"], 0)
    assert "stable-cause" not in report.properties


def test_a_folder_is_replayed_whole(tmp_path):
    check(DoesBoth, cases=0, save_to=tmp_path)
    (tmp_path / "z.json").write_text("{")
    report = replay(tmp_path, SharesItsState)
    assert (statuses(report), report.exit_status) == (["still failing", "fixed", "broken"], 1)
    assert replay(tmp_path, Sound).exit_status == 2


def test_a_case_that_the_adapter_cannot_run_is_broken(cli):
    done = cli("replay", DIRECTED / "cancel-chain.json", "upgrades:Sound")
    assert (done.returncode, done.stdout.split()[0]) == (2, "broken")
    assert "does not declare" in done.stderr


def test_promoted_cases_are_run_by_every_run(cli):
    write_case(Path("rare.json"), node("rare"))
    assert "--to" in cli("promote", "rare.json").stderr
    Path("pyproject.toml").write_text('[tool.joincheck]\ncorpus = "cases"\ncases = 0')
    assert cli("promote", "rare.json").returncode == 0
    assert cli("run", "upgrades:FailsOnlyOnRare").returncode == 1
    assert Path("rare.json").exists()
