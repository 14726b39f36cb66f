"""Runs `joincheck.check("langgraph")` under a CPU timer, and prints who used the time, as JSON.

It needs a process of its own, so that imports and garbage collection cost what a user pays.
"""

import json
import signal
import sys
from collections import Counter
from time import process_time, thread_time

INTERVAL = 0.002
ENGINE = ("langgraph", "langchain", "langsmith")
LOOP = "joincheck.transports.loop", "settle"


def stack(frame):
    while frame:
        yield frame
        frame = frame.f_back


def owner(frame):
    """Who the innermost frame of ours or of the engine's belongs to, and what that is doing."""
    frames = list(stack(frame))
    modules = [each.f_globals.get("__name__") or "" for each in frames]
    importing = any(each.f_code.co_filename.startswith("<frozen importlib") for each in frames)
    for depth, module in enumerate(modules):
        # Directly below the loop are asyncio's callbacks, which serve the engine's tasks.
        is_callback = depth and (module, frames[depth].f_code.co_name) == LOOP
        if module.startswith(ENGINE) or is_callback:
            return "engine", "imports" if importing else "running"
        if module.startswith("joincheck.adapters"):
            return ("engine", "imports") if importing else ("adapter", "running")
        if module.startswith("joincheck."):
            if importing:
                return "harness", "imports"
            if any(each.startswith("hypothesis") for each in modules[depth:]):
                return "harness", "generation"
            _, package, *rest = module.split(".")
            return "harness", ".".join([package, *rest]) if package == "transports" else package
    return "harness", "imports" if importing else "other"


def main(options):
    seconds, last, start = Counter(), thread_time(), process_time()

    def sample(number, frame):
        # Signals merge during a long C call, so each sample weighs the time since the last.
        nonlocal last
        now = thread_time()
        seconds[owner(frame)] += now - last
        last = thread_time()
        seconds["sampler", "running"] += last - now

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, INTERVAL, INTERVAL)
    try:
        import joincheck

        report = joincheck.check("langgraph", **options)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    seconds["engine", "other threads"] = process_time() - start - seconds.total()
    print(json.dumps({"runs": report.runs, "seconds": [[*k, v] for k, v in seconds.items()]}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
