"""Process-wide settings, for the processes that joincheck itself starts as."""

import gc
import io
import os
import signal
import sys
import threading
import warnings

EXIT_GRACE_SECONDS = 3


def prepare_process() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    ignore_unstarted_coroutines()
    gc.set_threshold(10_000, 3, 3)  # each run leaves some cycles, and an engine brings a large heap
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that children are ended too


def prepare_child() -> None:
    from multiprocessing.util import Finalize

    prepare_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # its parent ends it
    Finalize(None, ensure_exit, [0], exitpriority=0)


def ignore_unstarted_coroutines() -> None:
    """Cancelling work before it starts is routine here, and Python warns of it each time."""
    warnings.filterwarnings("ignore", "coroutine .* was never awaited", RuntimeWarning)


def ensure_exit(status: int) -> None:
    """At exit, Python would wait for ever for an executor's deadlocked thread."""
    if threading.active_count() > 1:
        last_resort = threading.Timer(EXIT_GRACE_SECONDS, os._exit, [status])
        last_resort.daemon = True
        last_resort.start()
