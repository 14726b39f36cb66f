"""The CPU time of `joincheck.validate` on a file, by shape and size. For docs/validate.md."""

import json
import tempfile
import time
from pathlib import Path

import yaml

from joincheck import validate

SIZES = 32, 320, 1000


def layered(index, _):
    before = [each for each in (index - 8, index - 16) if each >= 0]
    reads = [f"out.n{each}" for each in before]
    return {"depends_on": [f"n{e}" for e in before], "reads": reads, "writes": [f"out.n{index}"]}


def joined(index, size):
    join = {"depends_on": [f"n{each}" for each in range(index)], "joins": ["x"]}
    return {"writes": ["x"]} | (join if index == size - 1 else {})


SHAPES = {
    "Valid, with reads and writes": layered,
    "All write one path": lambda index, _: {"writes": ["x"]},
    "All write one path, and a join owns it": joined,
    "All read and write the same 12 paths": lambda *_: {
        field: list("abcdefghijkl") for field in ("reads", "writes")
    },
    "Each pair writes a path of its own": lambda index, _: {"writes": [f"x{index // 2}"]},
    "One cycle, and a wrong type in each node": lambda index, size: {
        "depends_on": [f"n{(index + 1) % size}"],
        "retries": "twice",
    },
}


def milliseconds(path):
    start = time.process_time()
    validate(path)
    return (time.process_time() - start) * 1000


def main(folder):
    for title, fields in SHAPES.items():
        cells = []
        for size in SIZES:
            nodes = [{"id": f"n{index}"} | fields(index, size) for index in range(size)]
            data = {"nodes": nodes, "limits": {"nodes": size, "depends_on": size}}
            (folder / "g.json").write_text(json.dumps(data))
            (folder / "g.yaml").write_text(yaml.safe_dump(data))
            best = (min(milliseconds(folder / n) for _ in range(3)) for n in ("g.json", "g.yaml"))
            cells.append(" / ".join(f"{each:,.0f}" for each in best))
        print(f"| {title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
