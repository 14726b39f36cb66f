"""The pytest plugin, in real pytest runs."""

import asyncio
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from joincheck import check
from upgrades import Sound

HEAD = "from joincheck.testing import conformance\nfrom upgrades import *\n"


@pytest.fixture
def suite(cli):
    """Gives the output, and how each test ended."""

    def run(text, *options):
        Path("tests").mkdir(exist_ok=True)
        Path("tests/test_it.py").write_text(HEAD + text)
        strict = "-W", "error", "-o", "asyncio_default_fixture_loop_scope=function"
        command = [sys.executable, "-m", "pytest", *strict, "--junitxml=j.xml", *options]
        done = subprocess.run([*command, "--joincheck-cases=0"], capture_output=True, text=True)
        cases = ElementTree.parse("j.xml").iter("testcase")
        return done.stdout, {c.get("name"): "".join(e.tag for e in c) or "passed" for c in cases}

    return run


def test_a_failure_is_its_counterexample_with_a_command_that_works(suite, cli):
    text = "class Mine(BlamesNobody): pass\ntest_mine = conformance(Mine)"
    output, ended = suite(text, "-k", "stable-cause or stable-hash or attempts")
    assert ended == {
        "test_mine[attempts]": "skipped",
        "test_mine[stable-hash]": "passed",
        "test_mine[stable-cause]": "failure",
    }
    assert "\nFAIL stable-cause   " in output
    assert "testing.py" not in output
    command = output.partition("replay    joincheck ")[2].partition("\n")[0].split()
    assert "still failing" in cli(*command).stdout


def test_under_xdist_one_worker_runs_each_executor_beside_async_tests(suite):
    text = """
test_counted = conformance(Counted)

class TestInAClass:
    test_shared = conformance(SharesItsState)

async def test_async(): pass
"""
    output, ended = suite(text, "-n", "2", "--asyncio-mode=auto")
    assert [name for name, how in ended.items() if how == "failure"] == ["test_shared[isolation]"]
    assert ended["test_async"] == ended["test_counted[isolation]"] == "passed"
    assert len(list(Path().glob("ran-in-*"))) == 1
    assert output.count("upgrades:Counted conforms") == 1


def test_a_known_failure_is_an_xfail_and_fails_once_it_is_fixed(suite):
    line = "test_it = conformance({}, baseline='b.yaml')"
    output, _ = suite(line.format("BlamesNobody"), "--joincheck-update-baseline")
    assert "1 xfailed" in output
    output, ended = suite(line.format("Sound"))
    assert [name for name, how in ended.items() if how == "failure"] == ["test_it[stable-cause]"]
    assert "with --joincheck-update-baseline" in output


def test_nothing_passes_when_the_run_is_unsound(suite):
    text = """
test_gone = conformance("gone.py:Mine")
test_lost = conformance(BreaksDown)
test_idle = conformance(Sound, time_budget=1e-9, save_to=None)
test_unnamed = conformance()
"""
    output, ended = suite(text, "-k", "release-final")
    assert list(ended.values()) == ["failure"] * 4
    for words in "gone.py: no such file", "LOST a run", "Nothing could be", "name the executor":
        assert words in output


def test_other_suites_load_nothing_of_joincheck_but_its_options(tmp_path):
    (tmp_path / "test_other.py").write_text("""
import sys
def test_it():
    ours = {name for name in sys.modules if name.startswith("joincheck")}
    assert ours == {"joincheck", "joincheck.errors", "joincheck.pytest_plugin"}
""")
    assert subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path).returncode == 0


@pytest.mark.asyncio
async def test_check_leaves_a_running_loop_as_it_was():
    loop = asyncio.get_running_loop()
    assert check(Sound, cases=0).conforms
    await asyncio.sleep(0)
    assert asyncio.get_running_loop() is loop
