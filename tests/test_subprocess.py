"""The subprocess protocol, with children that keep to it and children that do not."""

import json
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import jsonschema
import pytest

from helpers import GATHER, ROOT, not_passed, served, verdicts
from joincheck import Command, check, replay
from joincheck.files import schema_document
from joincheck.transports import remote


def child(mistake, run):
    return shlex.join([sys.executable, str(ROOT / "tests/children.py"), mistake, str(run)])


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize(
    "target",
    [
        "reference",
        GATHER,
        "joincheck_mutants.named.attempting:TrustsWaitFor",
        "joincheck_mutants.named.feeding:CopiesInputsTwoLevelsDeep",
        "joincheck_mutants.named.merging:ReadAwaitWrite",
        "joincheck_mutants.named.releasing:ClearsTheStateTenMinutesLater",
        "joincheck_mutants.named.stopping:FailureEscapes",
    ],
)
def test_a_child_gets_the_verdicts_of_the_same_executor_in_process(target):
    assert verdicts(check(served(target), cases=20)) == verdicts(check(target, cases=20))


def test_every_message_fits_the_published_schema(monkeypatch):
    validator, seen = jsonschema.Draft7Validator(schema_document("protocol")), {}
    exchange = remote.Remote.exchange

    def watched(self, command, handle, *rest, **options):
        def note(event):
            seen[event["type"]] = event
            handle(event)

        seen.update({command["type"]: command} if command else {})
        exchange(self, command, note, *rest, **options)

    monkeypatch.setattr(remote.Remote, "exchange", watched)
    check(served("reference"), cases=0)
    assert len(seen) == 12  # all but "crash" and "error"
    for message in seen.values():
        validator.validate(message)


@pytest.mark.parametrize(
    ("mistake", "run", "complaint"),
    [
        ("exits", 0, "at start-up, the child exited with status 3"),
        ("exits", 1, 'after "run", the child exited with status 3'),
        ("is-killed", 1, "died of signal 9"),
        ("is-newer", 0, "speaks protocol version 2, and this joincheck speaks version 1"),
        ("prints-junk", 0, r"line: 'debug: \x1b[31mhere'"),
        ("floods", 1, "flooded stdout"),
        ("floods-with-lines", 1, "flooded stdout"),
        ("dies-mid-line", 1, """after the unfinished line '{"type": "id'"""),
        ("omits-a-field", 1, """malformed "call" (top level: 'inputs' is a required property)"""),
        ("cancels-a-stranger", 1, "cancelled a call that it has not made"),
        ("nests-deeply", 1, "nested deeper than the limit of 200"),
    ],
)
def test_a_broken_child_is_status_2_with_its_line_and_stderr(cli, mistake, run, complaint):
    done = cli("run", "--command", child(mistake, run))
    assert done.returncode == 2
    assert complaint in done.stderr
    assert "stderr: last words" in done.stderr
    assert "docs/protocol.md" in done.stderr


def test_a_child_that_hangs_is_ended_with_its_own_children(cli):
    done = cli("run", "--command", child("hangs", 1), "--patience", 3)
    assert "did not finish its reply within 3 s" in done.stderr
    assert not any(map(is_alive, Path("pids").read_text().split()))


def test_ending_the_harness_ends_the_child(cli):
    command = [sys.executable, "-m", "joincheck", "run", "--command", child("hangs", 1)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as harness:
        while harness.poll() is None and not (Path("pids").exists() and Path("pids").read_text()):
            time.sleep(0.05)
        harness.terminate()
    assert harness.returncode not in (0, 1)
    assert not any(map(is_alive, Path("pids").read_text().split()))


def test_blank_lines_and_a_noisy_stderr_do_no_harm(cli):
    done = cli("run", "--command", child("is-untidy", 1), "--cases", 0, "--only", "termination")
    assert done.returncode == 0


def test_the_run_goes_on_after_a_mishap_and_keeps_what_it_found(cli):
    done = cli("run", "--command", child("exits", 150), "--cases", 100, "--json", "r.json")
    report = json.loads(Path("r.json").read_text())
    jsonschema.validate(report, schema_document("report"))
    assert (done.returncode, len(report["mishaps"]), report["complete"]) == (1, 3, False)
    assert report["runs"] > 400
    assert report["properties"]["conflict-exact"]["verdict"] == "fail"
    assert report["properties"]["termination"]["verdict"] == "inconclusive"
    assert "LOST a run" in done.stdout
    assert replay(report["mishaps"][0]["file"], "reference").conforms


def test_a_lost_run_is_never_a_pass(cli):
    done = cli("run", "--command", child("exits", 150), "--cases", 0, "--only", "release-gate")
    assert done.returncode == 2


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_the_go_example_conforms(tmp_path):
    program = tmp_path / "example"
    build = ["go", "build", "-buildvcs=false", "-o", program, "."]
    subprocess.run(build, cwd=ROOT / "docs/examples/go", check=True)
    report = check(Command([str(program)]), cases=60)
    assert report.properties["ordered-merge"].verdict == "pass"
    assert set(not_passed(report).values()) == {"unsupported"}
