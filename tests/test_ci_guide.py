"""docs/ci.md, followed word for word in a fresh project."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import ROOT
from joincheck.baseline import Baseline
from joincheck.effort import Effort, Preset
from joincheck.project import SETTINGS_SCHEMA
from joincheck.transports.inprocess import InProcess
from joincheck.transports.realtime import RealTime

PAGE = (ROOT / "docs/ci.md").read_text("utf-8")
WORKFLOW = ROOT / "docs/examples/workflow.yml"


def blocks(text):
    return re.findall(r"```(\w+)\n(.*?)```", text, re.S)


def apply_diff(text):
    header, *lines = text.splitlines(keepends=True)
    file = Path(header.split()[1])
    old, new = ("".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def run_session(text):
    for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, *expected = step.splitlines()
        done = subprocess.run(
            [sys.executable, "-m", *shlex.split(command)], capture_output=True, encoding="utf-8"
        )
        assert [line for line in expected if line not in done.stdout] == [], done.stdout
        assert done.returncode == bool(re.search("1 failed|still failing", step))


def test_the_walk_through(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = blocks(PAGE.partition("## pytest")[0])
    assert [language for language, _ in steps].count("console") == 3
    for language, text in steps:
        if language == "console":
            run_session(text)
        elif language == "diff":
            apply_diff(text)
        else:
            Path(text.split()[1]).write_text(text)


def test_the_example_baseline_is_one(tmp_path):
    (tmp_path / "b.yaml").write_text(dict(blocks(PAGE))["yaml"])
    assert list(Baseline.read(tmp_path / "b.yaml").known) == ["group-commit"]


def test_every_setting_and_preset_is_listed():
    assert [key for key in SETTINGS_SCHEMA.document["properties"] if f"`{key}`" not in PAGE] == []
    for preset in Preset:
        effort = Effort.of(preset, None, None, None)
        usual, real = (effort.case_count(each.default_cases) for each in (InProcess, RealTime))
        assert f"| `{preset}` | {usual:,} | {real} | {effort.order_count(False)}" in PAGE


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_workflow():
    assert subprocess.run(["actionlint", WORKFLOW]).returncode == 0


def test_the_workflows_command_writes_its_reports(cli):
    Path("pyproject.toml").write_text('[tool.joincheck]\ntarget = "gather"')
    command = re.search(r"joincheck (run --preset.*?)\n\n", WORKFLOW.read_text(), re.S)[1]
    done = cli(*shlex.split(command.replace("$PRESET", "quick").replace("$SEED", "7")))
    assert done.returncode == 1
    assert {each.name for each in Path("out").iterdir()} == {
        "junit.xml",
        "report.html",
        "report.json",
        "summary.md",
    }
