"""Ctrl-C keeps what was found."""

import json
import multiprocessing
import os
import signal

import pytest

from helpers import case, node
from joincheck import Interrupted, check
from joincheck.casefile import CaseFile
from joincheck.files import write_json
from upgrades import DoesBoth, PressesCtrlC


@pytest.fixture
def corpus(tmp_path):
    """A failure, a whole batch of cases, and then the interrupt."""
    tampering = case(node("a"), node("b"), steps={"a": [{"mutates_inputs": True}]})
    for number, each in enumerate([tampering] * 8 + [case(node("ctrl-c"))]):
        write_json(tmp_path / f"corpus/{number}.json", CaseFile(each).to_json())
    return tmp_path / "corpus"


def test_the_command_writes_its_reports_and_leaves_the_baseline(cli, tmp_path, corpus):
    files = "--json", "r.json", "--junit", "r.xml", "--html", "r.html", "--baseline", "b.json"
    done = cli("run", "upgrades:PressesCtrlC", "--corpus", corpus, *files, "--update-baseline")
    report = json.loads((tmp_path / "r.json").read_text())
    failed = {name: e for name, e in report["properties"].items() if e["verdict"] == "fail"}
    assert (done.returncode, report["interrupted"], report["cases"]) == (130, True, 8)
    assert list(failed) == ["isolation"]
    assert "It was interrupted after 8 of" in done.stdout
    assert "was interrupted" in (tmp_path / "r.html").read_text()
    assert not (tmp_path / "b.json").exists()
    saved = failed["isolation"]["counterexample"]["file"]
    assert cli("replay", saved, "upgrades:PressesCtrlC").returncode == 1


def test_other_processes_are_ended(corpus, monkeypatch):
    monkeypatch.setenv("CALLER", str(os.getpid()))
    with pytest.raises(Interrupted) as caught:
        check(PressesCtrlC, corpus=corpus, jobs=2, cases=10_000)
    assert caught.value.report.cases < caught.value.report.planned
    assert not multiprocessing.active_children()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_what_was_not_yet_shrunk_is_reported_as_it_was_found():
    def progress(doing, done, total):
        if doing.startswith("shrinking") and done == 1:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        check(DoesBoth, cases=0, progress=progress)
    assert caught.value.report.failed == ["isolation", "stable-cause"]
