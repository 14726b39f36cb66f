"""Target 4: the harness's share of the CPU time of a default `joincheck.check("langgraph")`.

A timer samples the stack. Time in a library goes to whoever called it, and garbage collection to
whoever set it off. The harness pays for its imports, generation, judging, shrinking and its event
loop, although the engine would need some loop anyway. The adapter's own code is shown apart.
"""

import json
import subprocess
import sys

from measure.bench.measuring import row

QUICK = {"cases": 3, "directed": False, "only": ["dependency-order"]}
SMALLEST_SHOWN = 0.002


def report(effort):
    options = json.dumps(QUICK if effort.quick else {})
    command = [sys.executable, "-m", "measure.bench.sampler", options]
    sampled = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    parts = sorted(sampled["seconds"], key=lambda part: -part[2])
    totals = {
        owner: sum(seconds for who, _, seconds in parts if who == owner)
        for owner in ("engine", "adapter", "harness")
    }
    whole = sum(totals.values())
    row(f"{sampled['runs']:,} runs", "CPU seconds", "share")
    for owner, total in totals.items():
        row(f"  {owner}", f"{total:.2f}", f"{total / whole:.1%}")
        for who, doing, seconds in parts:
            if who == owner != "adapter" and seconds >= SMALLEST_SHOWN * whole:
                row(f"    {doing}", f"{seconds:.2f}", f"{seconds / whole:.1%}")
    harness, both = totals["harness"] / whole, 1 - totals["engine"] / whole
    print(f"  The harness takes {harness:.1%}, and {both:.1%} with the adapter.")
    print("  The target is under 10%.")
