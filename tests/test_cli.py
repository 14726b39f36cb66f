"""The command line, as a user runs it."""

import asyncio
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from helpers import GATHER, ROOT, STARTER, node
from joincheck import AdapterError, check
from joincheck.files import schema_document
from joincheck_reference import ReferenceExecutor


def test_a_violation_is_shown_saved_and_replayed(cli):
    done = cli("run", GATHER, "--cases", 5, "--only", "stable-hash", "--json", "out/report.json")
    assert done.returncode == 1
    assert "\x1b" not in done.stdout + done.stderr
    lines = done.stdout.splitlines()
    start = lines.index("FAIL stable-hash   the result depends on which step finishes first")
    assert " writes summary ∥ " in lines[start + 1]
    assert lines[start + 2].startswith('  a, then b   released   {"summary": "b1"}   ')
    assert lines[start + 3].startswith('  b, then a   released   {"summary": "a1"}   ')
    _, program, *arguments = shlex.split(lines[start + 4])
    assert (program, cli(*arguments).returncode) == ("joincheck", 1)
    assert cli("replay", arguments[1], STARTER).returncode == 0

    report = json.loads(Path("out/report.json").read_text())
    jsonschema.validate(report, schema_document("report"))
    assert list(report["properties"]) == ["stable-hash"]
    assert report["properties"]["stable-hash"]["counterexample"]["file"] == arguments[1]


def test_a_passing_run_leaves_no_files(cli):
    assert cli("run", STARTER, "--cases", 5).returncode == 0
    assert list(Path().iterdir()) == []


def test_the_same_seed_gives_the_same_report(cli, monkeypatch):
    reports = []
    for hash_seed, seed in [("1", 4), ("2", 4), ("1", 5)]:
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        done = cli("run", GATHER, "--cases", 40, "--seed", seed, "--json", "report.json")
        shutil.rmtree(".joincheck")
        reports.append((done.stdout, json.loads(Path("report.json").read_text())["properties"]))
    assert reports[0] == reports[1]
    assert reports[0][1] != reports[2][1]


def test_nothing_judged_is_status_3(cli):
    assert cli("run", STARTER, "--cases", 0, "--only", "attempts").returncode == 3


def test_a_users_graph_stays_fixed_and_its_names_stay_text(cli):
    names = ["[bold]x[/]", "\x1b[2Jy", "z"]
    Path("g.json").write_text(json.dumps({"nodes": [node(name, "k") for name in names]}))
    done = cli("run", GATHER, "--graph", "g.json", "--cases", 10, "--json", "r.json")
    assert "[bold]x[/] writes k ∥ \\x1b[2Jy writes k" in done.stdout
    assert "\x1b" not in done.stdout
    found = json.loads(Path("r.json").read_text())["properties"]["conflict-exact"]["counterexample"]
    assert [each["id"] for each in found["graph"]["nodes"]] == names


def test_a_users_corpus_is_run_too(cli):
    Path("mine").mkdir()
    Path("mine/one.json").write_text(json.dumps({"version": 1, "graph": {"nodes": [node("q")]}}))
    counts = []
    for extra in ([], ["--corpus", "mine"]):
        cli("run", STARTER, "--cases", 0, "--json", "r.json", *extra)
        counts.append(json.loads(Path("r.json").read_text())["cases"])
    assert counts[1] == counts[0] + 1


ADAPTER = """
class Mine:
    features = {features}
    def __init__(self, graph): pass
    async def run(self, request, world):
        {body}
"""


@pytest.mark.parametrize(
    ("features", "body", "complaint"),
    [
        ("{'timeout'}", "pass", "unknown feature 'timeout'. Did you mean 'timeouts'?"),
        ("'retries'", "pass", "features must be a class attribute that holds a set"),
        ("set(); profile = 'ordered'", "pass", "unknown profile 'ordered'"),
        ("nonsense", "pass", "cannot import mine.py: NameError: name 'nonsense' is not defined"),
        ("set()", "return None", 'must return a dict with "decision", not None'),
        ("set()", "return {'decision': 'ok'}", "the decision 'ok', not one of released"),
        ("set()", "return {'decision': 'released'}", 'without a "state"'),
        ("set()", "return {'decision': 'blocked', 'final_state': {}}", "Did you mean 'state'?"),
        ("set()", "return {'decision': 'released', 'state': {'x': {1}}}", "must be JSON"),
        ("set()", "await world.call('nobody', {})", "needs the id of a node, and got 'nobody'"),
        ("set()", "await world.call('a', [])", "must be a dict"),
        ("set()", "request['typo']", "cannot run a graph of one step: KeyError: 'typo' (mine.py:6"),
        ("set()", "raise SystemExit(0)", "tried to end the process"),
        ("set()", "while True: pass", "ran for 1 s without awaiting (mine.py:6"),
    ],
)
def test_a_broken_adapter_is_status_2(cli, features, body, complaint):
    Path("mine.py").write_text(ADAPTER.format(features=features, body=body))
    done = cli("run", "mine.py:Mine", "--patience", 1)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr
    assert "docs/adapters.md" in done.stderr


def test_a_lock_that_outlives_its_loop_is_not_blamed_on_the_executor():
    lock = asyncio.Lock()

    class SharesALock(ReferenceExecutor):
        def make_slots(self):
            return lock

    with pytest.raises(AdapterError, match="each run has its own event loop"):
        check(SharesALock, cases=0)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["run"], "either TARGET or --command"),
        (["run", "refrence"], "Did you mean 'reference'?"),
        (["run", "gone.py:Mine"], "gone.py: no such file"),
        (["run", GATHER.rpartition(":")[0]], "name the adapter class too"),
        (["run", GATHER + "er"], "Did you mean 'Gather'?"),
        (["run", "reference", "--only", "stable_hash"], "Did you mean 'stable-hash'?"),
        (["run", "reference", "--graph", "gone.json"], "gone.json: No such file"),
        (["run", "reference", "--graph", "g.json", "--json", "g.json"], "would overwrite"),
        (["run", GATHER, "--graph", ROOT / "docs/examples/reply.json"], "does not declare"),
        (["replay", ROOT / "docs/examples/reply.json", "reference"], "a graph, not a case"),
        (["run", "--command", "./no-such-program"], "cannot start ./no-such-program"),
        (["mutate", "reference"], "go together"),
        (["new", "7"], "cannot name a class"),
    ],
)
def test_a_wrong_call_is_status_2(cli, arguments, complaint):
    done = cli(*arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_new_writes_an_adapter_that_conforms_and_overwrites_nothing(cli):
    command = cli("new", "my-engine").stdout.splitlines()[1].split()
    assert command == ["joincheck", "run", "my-engine.py:MyEngine"]
    assert cli(*command[1:], "--cases", 20).returncode == 0
    Path("my-engine.py").write_text("mine")
    assert cli("new", "my-engine").returncode == 2
    assert Path("my-engine.py").read_text() == "mine"


def test_compare_keeps_the_columns_that_it_can_fill(cli):
    arguments = "--cases", 0, "--json", "c.json", "--markdown", "c.md"
    done = cli("compare", STARTER, GATHER, "gone|<b>.py:X", *arguments)
    assert done.returncode == 2
    assert ["stable-hash", "pass", "FAIL"] in [line.split() for line in done.stdout.splitlines()]
    table = Path("c.md").read_text()
    assert "| `stable-hash` | pass | **FAIL** |  |" in table
    assert r"gone\|\<b\>.py:X" in table
    executors = json.loads(Path("c.json").read_text())["executors"]
    jsonschema.validate(executors[GATHER], schema_document("report"))
    assert "no such file" in executors["gone|<b>.py:X"]["error"]
    assert cli("compare", "upgrades:Sound", STARTER, "--cases", 0).returncode == 0


def test_another_package_can_add_an_adapter(cli):
    Path("theirs-1.0.dist-info").mkdir()
    Path("theirs-1.0.dist-info/METADATA").write_text("Name: theirs\nVersion: 1.0\n")
    Path("theirs-1.0.dist-info/entry_points.txt").write_text(
        f"[joincheck.adapters]\ntheirs = {STARTER}\nabsent = not_installed:X [absent]\n"
    )
    assert cli("run", "theirs", "--cases", 0).returncode == 0
    assert 'pip install "theirs[absent]"' in cli("run", "absent").stderr


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "joincheck", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert not {"hypothesis", "networkx", "jsonschema", "asyncio", "rich"} & set(imported)
