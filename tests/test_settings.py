"""`[tool.joincheck]`, presets and the time budget."""

import itertools
import json
from pathlib import Path

import pytest

from joincheck import InputError, check, effort
from joincheck.project import overridden, settings_of
from joincheck.reports.summary import remarks
from joincheck.scheduling import explore
from upgrades import BlamesNobody, Sound

SETTINGS = """\
[tool.joincheck]
target = "mine.py:Mine"
cases = 3
seed = 5
json = "out/report.json"
"""


def test_settings_apply_from_a_folder_below_and_options_override_them(cli, monkeypatch, tmp_path):
    Path("pyproject.toml").write_text(SETTINGS, "utf-8-sig", newline="\r\n")
    Path("mine.py").write_text("from upgrades import BlamesNobody as Mine")
    Path("below").mkdir()
    monkeypatch.chdir("below")
    reports = []
    for options in [], ["--preset", "quick", "--seed", 0]:
        assert cli("run", *options).returncode == 1
        reports.append(json.loads((tmp_path / "out/report.json").read_text()))
    assert [each["seed"] for each in reports] == [5, 0]
    assert reports[1]["cases"] - reports[0]["cases"] == 30 - 3
    assert (tmp_path / ".joincheck").is_dir()
    assert "either TARGET or --command" in cli("run", "--no-config").stderr


def test_a_number_beside_a_preset_wins():
    settings = overridden({"cases": 9, "orders": 9}, preset="quick", cases=1, seed=None)
    assert settings == {"preset": "quick", "cases": 1}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("time_budget = 5", r"\[tool.joincheck\]: unknown key .* Did you mean 'time-budget'"),
        ("cases = -1", "cases: -1 is less than"),
        ("cases = '5'", "cases: '5' is not of type"),
        ("preset = 'fast'", "preset: 'fast' is not one of"),
        ("target = 'a'\ncommand = 'b'", "either target or command"),
        ("cases = 1\ncases = 2", r"pyproject.toml: cannot be read as TOML: .*line 3"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, complaint):
    (tmp_path / "pyproject.toml").write_text(f"[tool.joincheck]\n{text}\n")
    with pytest.raises(InputError, match=complaint):
        settings_of(tmp_path)


@pytest.mark.parametrize("wrong", [{"preset": "fast"}, {"time_budget": 0}, {"orders": 0}])
def test_a_bad_effort_is_refused(wrong):
    with pytest.raises(InputError):
        check(Sound, **wrong)


@pytest.fixture
def ticking(monkeypatch):
    """A second passes whenever the budget's clock is read."""
    clock = itertools.count()
    for module in effort, explore:
        monkeypatch.setattr(module, "time", clock.__next__)
    return clock


def test_a_budget_ends_a_run_and_the_report_says_so(ticking):
    report = check(Sound, cases=10**9, time_budget=1000)
    assert (report.conforms, report.out_of_time) == (True, True)
    assert next(ticking) < 1010
    assert f"The time budget ran out after {report.cases} of 1,000,000," in "".join(remarks(report))


def test_a_budget_that_suffices_changes_nothing(ticking):
    assert check(BlamesNobody, cases=0, time_budget=10**6) == check(BlamesNobody, cases=0)


def test_what_a_budget_cuts_off_does_not_pass(ticking):
    assert check(Sound, time_budget=1).exit_status == 3


def test_a_failure_is_left_time_to_shrink(ticking):
    report = check(BlamesNobody, cases=10**9, time_budget=1000)
    assert (report.failed, report.out_of_time) == (["stable-cause"], True)
    assert 800 <= next(ticking) < 1000
