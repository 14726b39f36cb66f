"""Peak memory of one campaign of generated cases, as it passes each power of ten runs."""

import resource

import joincheck
from joincheck.starters.starter import Starter

MARKS = [10_000, 100_000, 1_000_000]


class Counted(Starter):
    runs = 0

    def __init__(self, graph):
        super().__init__(graph)
        Counted.runs += 1


def progress(doing, done, total):
    if Counted.runs >= MARKS[0]:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{MARKS.pop(0):>9,} runs, {done:>6,} cases: {peak:.0f} MB", flush=True)
    if not MARKS:
        raise KeyboardInterrupt


if __name__ == "__main__":
    try:
        joincheck.check(Counted, cases=10**9, orders=120, progress=progress)
    except joincheck.Interrupted as interrupt:
        assert not interrupt.report.failed
