from bisect import bisect_left
from heapq import heappop, heappush
from operator import itemgetter

from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation
from joincheck.running.history import NEVER, Attempt, History
from joincheck_reference.model import Kind


class MaxParallel(Property):
    id = "max-parallel"
    rule = "attempts in flight never exceed the limit"
    reason = "The limit protects whatever the steps call."
    fix = "Take one semaphore for the whole run around each attempt, retries included."
    needs_idle_points = True
    needs = frozenset({"max_parallel"})
    follows = frozenset({"attempts"})

    def on_timeline(self, run: Run) -> Finding:
        if run.workers is None:
            return False
        nodes = run.setting.nodes
        in_flight: list[tuple[int, int, str]] = []
        """A heap of when each will be over, when it started, and its node."""
        queued = False
        for attempt in run.history.attempts:
            if not nodes[attempt.node].wait or nodes[attempt.node].kind is Kind.QUESTION:
                continue
            heappush(in_flight, (_over(run.history, attempt), attempt.started, attempt.node))
            while in_flight and in_flight[0][0] <= attempt.started:
                heappop(in_flight)
            if len(in_flight) > run.workers:
                names = ", ".join(name for _, _, name in sorted(in_flight, key=itemgetter(1)))
                return Violation(f"{names} were in flight at once, with a limit of {run.workers}")
            queued = queued or _was_kept_waiting(run, attempt)
        return queued


def _over(history: History, attempt: Attempt) -> int:
    """A cancellation takes a few turns of the loop to arrive, so its whole instant counts."""
    if attempt.cancelled == NEVER:
        return attempt.ended
    return min(attempt.ended, bisect_left(history.instant, history.instant[attempt.cancelled]))


def _was_kept_waiting(run: Run, attempt: Attempt) -> bool:
    """Whether it started later than it could have, with more nodes free to run than workers."""
    if attempt.number > 1 or run.workers is None:
        return False
    instant, depth = run.history.instant, run.setting.plan.depth
    node = run.setting.nodes[attempt.node]
    ready = max(map(run.settled, node.depends_on), default=0)
    if ready > attempt.started or instant[ready] == instant[attempt.started]:
        return False
    return run.setting.widths[depth[node.id]] > run.workers
