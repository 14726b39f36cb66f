"""Wall time and peak memory of each command and interface, on a small input and a large one."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

ROOT = Path(__file__).parents[2]
PYTHON = shlex.quote(sys.executable)
CLI = f"{PYTHON} -m joincheck"
GATHER = shlex.quote(f"{ROOT}/docs/examples/gather.py:Gather")
OWN = "my_engine.py:MyEngine"
SUITE = f"from joincheck.testing import conformance\ntest_it = conformance({OWN!r})\n"

JOBS = {
    # The command, and what stands for {} in its small and its large form.
    "run": (f"{CLI} run {OWN} --cases {{}}", 150, 1500),
    "check()": (
        f"{PYTHON} -c 'import joincheck; joincheck.check(\"{OWN}\", cases={{}})'",
        150,
        1500,
    ),
    "pytest": (f"{PYTHON} -m pytest -q --joincheck-cases {{}}", 150, 1500),
    "subprocess": (f"{CLI} run --command '{CLI} serve {OWN}' --cases {{}}", 150, 1500),
    "Node": (f"{CLI} run my_engine.mjs:MyEngine --cases {{}}", 150, 1500),
    "threads": (f"{CLI} run controls.threaded:ThreadPool --no-directed --cases {{}}", 10, 100),
    "run --graph": (f"{CLI} run {OWN} --graph {{}}.json --cases 2", 32, 320),
    "run --html": (f"{CLI} run {GATHER} --graph {{}}.json --cases 2 --html page.html", 32, 320),
    "validate": (f"{CLI} validate {{}}.json", 32, 3200),
    "experiment": (f"{CLI} experiment {ROOT}/docs/examples/study.yaml --trials {{}}", 20, 200),
    "mutate": (f"{CLI} mutate {OWN} --source my_engine.py --cases {{}}", 0, 30),
    "--jobs, default": (f"{CLI} run reference --jobs {{}}", 1, 2),
    "--jobs, thorough": (f"{CLI} run reference --preset thorough --jobs {{}}", 1, 2),
}


def random_graph(size):
    random = Random(size)
    earlier = [random.sample(range(index), min(index, 2)) for index in range(size)]
    nodes = [
        {"id": f"n{index}", "depends_on": [f"n{each}" for each in before], "writes": [f"k{index}"]}
        for index, before in enumerate(earlier)
    ]
    return {"nodes": nodes}


def measured(command):
    """In a fresh folder, so that no saved case is replayed."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("my_engine.py", "my_engine.mjs"):
            subprocess.run([*shlex.split(CLI), "new", name], cwd=folder, capture_output=True)
        for size in (32, 320, 3200):
            Path(folder, f"{size}.json").write_text(json.dumps(random_graph(size)))
        Path(folder, "test_it.py").write_text(SUITE)
        environment, start = os.environ | {"PYTHONPATH": str(ROOT / "tests")}, time.perf_counter()
        with subprocess.Popen(
            shlex.split(command), cwd=folder, env=environment, stdout=subprocess.DEVNULL
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(status) in (0, 1), command
        return f"{time.perf_counter() - start:6.1f} s {usage.ru_maxrss / 1024:4.0f} MB"


if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        command, *sizes = JOBS[name]
        cells = (f"{size:>6}: {measured(command.format(size))}" for size in sizes)
        print(f"{name:18}", *cells, flush=True)
