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
LOOP = "joincheck.transports.loop"


def owner(frame):
    """Who the innermost frame of ours or of the engine's belongs to. Libraries work for it."""
    is_direct, doing = True, None
    while frame:
        module = frame.f_globals.get("__name__") or ""
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            doing = "imports"
        elif module.startswith("hypothesis"):
            doing = doing or "generation"
        elif module.startswith(ENGINE):
            return "engine", doing or "running"
        elif module.startswith("joincheck.adapters"):
            return ("engine", "imports") if doing == "imports" else ("adapter", "running")
        elif module == LOOP and not is_direct and frame.f_code.co_name == "settle":
            return "engine", "running"  # asyncio's callbacks, for the engine's tasks
        elif module.startswith("joincheck."):
            return "harness", doing or stage(frame) or module.split(".")[1]
        is_direct, frame = False, frame.f_back
    return "harness", doing or "other"


def stage(frame):
    """Imports and generation include all that they call."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return "imports"
        if (frame.f_globals.get("__name__") or "").startswith("hypothesis"):
            return "generation"
        frame = frame.f_back
    return None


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
    import joincheck

    report = joincheck.check("langgraph", **options)
    signal.setitimer(signal.ITIMER_PROF, 0)
    seconds["engine", "other threads"] = process_time() - start - seconds.total()
    print(json.dumps({"runs": report.runs, "seconds": [[*k, v] for k, v in seconds.items()]}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
