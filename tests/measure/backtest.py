"""Installs releases with public faults, and finds each by generation alone at default settings."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from joincheck.corpus import DIRECTED

RELEASES = Path(sys.prefix) / "releases"
MOST_NODES = 5


class Fault(NamedTuple):
    issue: str
    target: str
    breaks: str
    faulty: str
    fixed: str | None = None


FAULTS = [
    Fault("langgraph#9002", "langgraph", "handler-once", "langgraph==1.3.6"),
    Fault(
        "langgraphjs#2656",
        "langgraph-js",
        "release-gate",
        "@langchain/langgraph@1.7.5 @langchain/core@1.5.1 zod@4.6.7",
    ),
    Fault(
        "agent-framework#7859",
        "agent-framework",
        "failure-isolation",
        "agent-framework-core==1.21.0",
        "agent-framework-core==1.23.0",
    ),
    Fault(
        "pydantic-ai#7785",
        "pydantic-graph",
        "release-gate",  # the report has a map, but any join that feeds another will do
        "pydantic-graph==2.35.0",
        "pydantic-graph==2.53.0",
    ),
]


def installed(pins):
    """A folder that is both the working directory for Node, and first on Python's path."""
    folder = RELEASES / pins.split()[0].replace("/", "-")
    if not (folder / "installed").exists():
        npm = ["npm", "install", "--no-audit", "--no-fund", "--loglevel=error", "--prefix"]
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", "--target"]
        command = [*(pip if "==" in pins else npm), folder, *pins.split()]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        (folder / "installed").touch()
    return folder


def joincheck(pins, scratch, *arguments):
    folder, report = installed(pins), Path(scratch, "report.json")
    command = [sys.executable, "-m", "joincheck", *arguments, "--no-config", "--json", report]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    found = json.loads(report.read_text())
    assert pins.split()[0].endswith(found["executor_version"]), found["executor_version"]
    return found


def backtest(fault, seed):
    with tempfile.TemporaryDirectory() as scratch:
        options = "--no-directed", "--seed", seed, "--save-to", scratch
        report = joincheck(fault.faulty, scratch, "run", fault.target, *options)
        found = report["properties"][fault.breaks].get("counterexample")
        if not found:
            return False, f"{fault.breaks} did not fail"
        nodes = len(found["graph"]["nodes"])
        words = f"{fault.breaks}, size {nodes}: {found['message']}"
        if not fault.fixed:
            return nodes <= MOST_NODES, f"{words}. No fixed release is listed"
        [again] = joincheck(fault.fixed, scratch, "replay", found["file"], fault.target)["replayed"]
        is_right = nodes <= MOST_NODES and again["status"] == "fixed"
        return is_right, f"{words}. On {fault.fixed}: {again['status']}"


def corpus_shows(fault):
    case = DIRECTED / f"{fault.issue.replace('#', '-')}.json"
    with tempfile.TemporaryDirectory() as scratch:
        report = joincheck(fault.faulty, scratch, "replay", case, fault.target)
    return report["properties"][fault.breaks]["verdict"] == "fail"


def main(seeds):
    for pins in filter(None, (each for fault in FAULTS for each in (fault.faulty, fault.fixed))):
        installed(pins)
    assert [fault.issue for fault in FAULTS if not corpus_shows(fault)] == []
    trials = [(fault, seed) for seed in seeds for fault in FAULTS]
    misses = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(backtest, *zip(*trials, strict=True))
        for (fault, seed), (is_right, words) in zip(trials, results, strict=True):
            print(
                "ok  " if is_right else "MISS", f"{fault.issue}, seed {seed}: {words}", flush=True
            )
            misses += not is_right
    return misses


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["0"]) > 0)
