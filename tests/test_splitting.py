"""A seed gives one report, however the work is split."""

import json
import os
import subprocess
import sys
from functools import cache
from itertools import permutations
from pathlib import Path

import pytest

from helpers import GATHER, ROOT, served
from joincheck import InputError, JoincheckError, check, merge
from joincheck.evidence import Counterexample
from joincheck.files import write_json
from joincheck.sightings import Sighting, Witness
from joincheck.tally import Tally
from upgrades import Counted, DoesBoth, KillsOneWorker, Sound, Spins

SMALL = {"cases": 40, "directed": False, "seed": 5}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@cache
def whole(target):
    return check(target, **SMALL)


def shards(target, count, **options):
    files = [f"{number}-of-{count}.json" for number in range(1, count + 1)]
    for number, file in enumerate(files, 1):
        report = check(target, shard=f"{number}/{count}", **SMALL | options)
        write_json(Path(file), report.to_json())
    return files


@pytest.mark.parametrize("target", [GATHER, DoesBoth, "reference"])
@pytest.mark.parametrize("count", [1, 3])
def test_shards_add_up_to_the_whole(target, count):
    merged = merge(reversed(shards(target, count)))
    assert merged == whole(target)
    assert timelines(merged) == timelines(whole(target))
    assert bool(merged.failed) == (target != "reference")


def timelines(report):
    found = (report.properties[name].counterexample for name in report.failed)
    return [run.timeline for each in found for run in each.runs]


@pytest.mark.parametrize("target", [GATHER, served(GATHER)], ids=["in process", "subprocess"])
def test_processes_give_the_same_report(target):
    assert check(target, jobs=2, **SMALL) == whole(target)


def test_the_work_is_done_in_other_processes_even_for_a_local_class(tmp_path):
    class Local(Counted):
        pass

    assert check(Local, jobs=2, **SMALL).conforms
    processes = {each.name for each in tmp_path.glob("ran-in-*")}
    assert processes and f"ran-in-{os.getpid()}" not in processes


def test_a_process_that_dies_is_an_error_and_no_verdict():
    with pytest.raises(JoincheckError, match="a process that ran the executor was lost"):
        check(KillsOneWorker, jobs=2, **SMALL)


@pytest.fixture(scope="module")
def cluster():
    pytest.importorskip("distributed")
    program = """
import sys, distributed
with distributed.LocalCluster(n_workers=2, threads_per_worker=2, dashboard_address=None) as local:
    print(local.scheduler_address, flush=True)
    sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    path = os.pathsep.join([str(ROOT / "tests"), os.environ.get("PYTHONPATH", "")])
    command, environment = [sys.executable, "-c", program], os.environ | {"PYTHONPATH": path}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        yield process.stdout.readline().strip()


def test_a_cluster_gives_the_same_report_though_a_worker_is_killed(cluster, tmp_path):
    report = check(KillsOneWorker, cluster=cluster, **SMALL)
    assert (tmp_path / "killed").exists()
    assert report.failed
    assert report == check(KillsOneWorker, **SMALL)


def test_an_executor_that_spins_does_not_hold_a_cluster(cluster):
    report = check(Spins, cluster=cluster, patience=0.2, **SMALL)
    assert (report.exit_status, len(report.mishaps)) == (2, 3)
    assert "without awaiting" in report.mishaps[0].message


def test_an_address_that_is_none():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="there is no Dask scheduler at pigeon://"):
        check(Sound, cluster="pigeon://127.0.0.1")


def test_a_tally_does_not_depend_on_the_order_of_its_parts():
    def part(name, number, *unless):
        witness = Witness(frozenset(unless), Counterexample(str(number), None, ()))
        sighting = Sighting(name, frozenset(unless), False, (2, 0, number), (witness,))
        return Tally(cases=1, sightings={(name, frozenset(unless)): sighting})

    parts = [
        part("isolation", 1, "final-state"),
        part("final-state", 2, "attempts"),
        part("final-state", 3, "attempts"),
        part("run-isolation", 4, "subgraph-result"),
        part("subgraph-result", 5, "isolation"),
    ]
    for order in permutations(parts):
        tally = Tally()
        for each in order:
            tally.add(each)
        causes = {name: each.rank[2] for name, each in tally.root_causes().items()}
        assert causes == {"final-state": 2, "subgraph-result": 5}


def test_a_ci_matrix_with_a_baseline(cli, tmp_path):
    options = "--cases", 20, "--no-directed"

    def matrix(target, *more):
        ran = [cli("run", target, "--shard", f"{n}/2", *options, *more).returncode for n in (1, 2)]
        return ran, sorted((tmp_path / ".joincheck").glob("shard-*.json"))

    ran, files = matrix("upgrades:BlamesNobody")
    assert cli("merge", *files).returncode == max(ran) == 1
    assert cli("merge", *files, "--baseline", "b.json", "--update-baseline").returncode == 0
    assert matrix("upgrades:BlamesNobody", "--baseline", "b.json")[0] == [0, 0]
    ran, files = matrix("upgrades:Sound", "--baseline", "b.json")
    merged = cli("merge", *files, "--baseline", "b.json", "--html", "page.html")
    assert (ran, merged.returncode) == ([0, 0], 1)
    assert "it is a known failure, and now passes" in merged.stdout


def test_merge_refuses_what_is_not_one_whole_set(tmp_path):
    first, second = shards(GATHER, 2, cases=4)
    data = json.loads((tmp_path / second).read_text())
    data["shard"]["terms"]["seed"] = 6
    write_json(tmp_path / "seed.json", data)
    del data["shard"]["exercised"]
    write_json(tmp_path / "cut.json", data)
    write_json(tmp_path / "whole.json", whole(GATHER).to_json())
    for files, message in [
        ([first], "these are missing: 2/2"),
        ([first, first, second], "are both shard 1/2"),
        ([first, "seed.json"], "seed.json differs from 1-of-2.json in seed: 6, not 5"),
        ([first, *shards(GATHER, 1, cases=4)], "in the number of shards: 1, not 2"),
        ([first, "cut.json"], "cut.json: shard.*exercised"),
        (["whole.json"], "whole.json: this is not the JSON report of `joincheck run --shard"),
    ]:
        with pytest.raises(InputError, match=message):
            merge(files)


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "a/b", "1/0", ""])
def test_a_shard_that_is_none(shard):
    with pytest.raises(InputError, match="a shard is I/N"):
        check(Sound, shard=shard)
