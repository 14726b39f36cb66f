"""How long to measure for, how to start each repeat alike, and how to show the figures."""

import gc
from math import inf
from statistics import median
from time import process_time
from typing import NamedTuple

from measure.bench import internals


class Effort(NamedTuple):
    quick: bool
    every_setup: bool


def start_afresh():
    """Gives the CPU time at which the repeat starts.

    simloom and simloop collect garbage after each run. Freezing the heap spares them, and all
    others, from walking what the benchmark has imported, which would take far longer than a run.
    """
    internals.clear_caches()
    gc.collect()
    gc.freeze()
    return process_time()


def interleaved(contenders, rounds, measure):
    """Each one's figures by round. Taking turns makes a busy spell hit all alike."""
    figures = {each: [] for each in contenders}
    for turn in rounds:
        for each in contenders:
            figures[each].append(measure(each, turn))
    return figures


def number(value):
    return "miss" if value == inf else f"{value:,.{0 if value >= 100 else 1}f}"


def spread(values):
    return number(median(values)), f"{number(min(values))} to {number(max(values))}"


def row(name, *cells):
    print(f"  {name:58}", *(f"{cell:>17}" for cell in cells), sep="", flush=True)


def compare_times(ours, times):
    """The verdict on a target of "a tenth of the best peer's", given times by peer set-up."""
    plain = {setup: each for setup, each in times.items() if not setup.is_gated}
    for label, rivals in {"best peer": times, "best peer without gates": plain}.items():
        best = min(rivals, key=lambda setup: median(rivals[setup]))
        share = median(ours) / median(rivals[best])
        print(f"  joincheck takes {share:.3f} of the time of the {label} ({best.name})")
    print("  The target is at most 0.100.")
