"""How CPU time and peak memory grow with a graph's size, by shape. For docs/figures.md.

    python tests/measure/growth.py [--sizes 32 320] [--jobs validate run] [--shapes chain]

Each figure comes from a process of its own. That of `command` includes starting Python.
"""

import argparse
import json
import os
import resource
import sys
import tempfile
import time
import traceback
from math import inf
from pathlib import Path
from random import Random

from joincheck import validate
from joincheck.candidate import open_candidate
from joincheck.casefile import load_graph
from joincheck.generation.scripts import plain_case
from joincheck.judging.judge import Judge
from joincheck.scheduling.explore import Run, Schedule
from joincheck.setting import Setting

REFERENCE = "reference"
WITHOUT_RECEIPTS = "joincheck_reference.executor.core:CoreExecutor"
"""A receipt lists each pair of conflicting writers, so its own size is quadratic."""
WIDTH = 16


def chain(index, size):
    return range(index)[-1:]


def fan_out(index, size):
    return range(1, index) if index == size - 1 else range(index)[:1]


def layered(index, size):
    start = index - index % WIDTH
    return Random(index).sample(range(start - WIDTH, start), 2) if start else ()


def random(index, size):
    return Random(index).sample(range(index), min(index, 2))


def own_path(index, before):
    return {"writes": [f"out{index}"]}


def own_path_with_reads(index, before):
    return own_path(index, before) | {"reads": [f"out{each}" for each in before[:12]]}


def appending(index, before):
    return {"writes": ["log"]}


def appending_with_reads(index, before):
    return {"writes": ["log"], "reads": ["question"]}


def one_path(index, before):
    return {"writes": ["x"]}


def one_path_with_reads(index, before):
    return {"writes": ["x"], "reads": ["x"]}


SHAPES = {
    "chain, reads": (chain, own_path_with_reads, REFERENCE),
    "chain, no reads": (chain, own_path, REFERENCE),
    "fan-out, reads": (fan_out, own_path_with_reads, REFERENCE),
    "fan-out, no reads": (fan_out, own_path, REFERENCE),
    "layered, reads": (layered, own_path_with_reads, REFERENCE),
    "layered, no reads": (layered, own_path, REFERENCE),
    "random, reads": (random, own_path_with_reads, REFERENCE),
    "random, no reads": (random, own_path, REFERENCE),
    "one reducer, random, reads": (random, appending_with_reads, REFERENCE),
    "one reducer, fan-out, no reads": (fan_out, appending, REFERENCE),
    "one path, chain, reads": (chain, one_path_with_reads, REFERENCE),
    "one path, fan-out (conflicts), no reads": (fan_out, one_path, WITHOUT_RECEIPTS),
}
QUADRATIC_DATA = "chain, no reads", "layered, no reads", "random, no reads"
"""Each step receives what all its ancestors wrote, so the inputs outgrow the graph."""


def graph_of(edges, data, size):
    nodes = []
    for index in range(size):
        before = edges(index, size)
        depends_on = [f"n{each}" for each in before]
        nodes.append({"id": f"n{index}", "depends_on": depends_on} | data(index, before))
    reducers = {"log": "append"} if "log" in nodes[0]["writes"] else {}
    return {"limits": {"nodes": size, "depends_on": size}, "reducers": reducers, "nodes": nodes}


def fit(file, target):
    """Only an executor that declares `schema` may be given limits."""
    if target != REFERENCE:
        file.write_text(json.dumps(json.loads(file.read_text()) | {"limits": {}}))


def validating(file, target):
    return lambda: validate(file)


def running(file, target):
    fit(file, target)
    candidate, case = open_candidate(target, inf, False), plain_case(load_graph(file))
    schedule = Schedule((), None)

    def judged_run():
        setting = Setting(case, candidate.promises)
        history = candidate.run(setting, lambda ready, _: (ready[0],), schedule)
        judge = Judge(setting)
        judge.add(Run(setting, history, schedule))
        assert judge.exercised and not judge.failures and not judge.unjudged

    return judged_run


def commanding(file, target):
    fit(file, target)
    options = "--cases", "0", "--orders", "1", "--no-config", "--save-to", str(file.parent)
    command = sys.executable, "-m", "joincheck", "run", target, "--graph", str(file), *options

    def run():
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.execv(sys.executable, command)

    return run


JOBS = {"validate": validating, "run": running, "command": commanding}


def measured(job, file, target, most_seconds):
    """CPU milliseconds and peak megabytes."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
            work = job(file, target)
            os.write(writer, str(time.process_time()).encode())
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(2)
        os._exit(0)
    os.close(writer)
    _, status, usage = os.wait4(child, 0)
    with os.fdopen(reader) as pipe:
        preparation = float(pipe.read() or 0)
    if os.WIFSIGNALED(status):
        return f"over {most_seconds} s"
    if os.WEXITSTATUS(status):
        return "error"
    seconds = usage.ru_utime + usage.ru_stime - preparation
    return f"{seconds * 1000:,.0f} ms, {usage.ru_maxrss / 1024:,.0f} MB"


def main(file):
    parser = argparse.ArgumentParser()
    parser.add_argument("--sizes", type=int, nargs="+", default=[32, 320, 3200])
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--shapes", default="", help="Only those whose title has this.")
    parser.add_argument("--most-seconds", type=int, default=60)
    options = parser.parse_args()
    file.write_text(json.dumps(graph_of(chain, own_path, 2)))
    for warm_up in (validating, running):
        warm_up(file, REFERENCE)()
    for job in options.jobs:
        print(f"\n| `{job}` | {' | '.join(f'{size:,} nodes' for size in options.sizes)} |")
        print("|---|" + "---:|" * len(options.sizes))
        for title, (edges, data, target) in SHAPES.items():
            if options.shapes in title:
                cells = []
                for size in options.sizes:
                    file.write_text(json.dumps(graph_of(edges, data, size)))
                    cells.append(measured(JOBS[job], file, target, options.most_seconds))
                print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "graph.json"))
