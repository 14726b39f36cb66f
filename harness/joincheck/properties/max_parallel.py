from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation
from joincheck.running.history import Attempt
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
        history, nodes = run.history, run.setting.nodes
        in_flight: list[Attempt] = []
        queued = False
        for attempt in history.attempts:
            if not nodes[attempt.node].wait or nodes[attempt.node].kind is Kind.QUESTION:
                continue
            now = attempt.started
            # A cancellation takes a few turns of the loop to reach its step.
            in_flight = [
                each
                for each in (*in_flight, attempt)
                if min(each.ended, each.cancelled) > now
                and not history.same_instant(each.cancelled, now)
            ]
            if len(in_flight) > run.workers:
                names = ", ".join(each.node for each in in_flight)
                return Violation(f"{names} were in flight at once, with a limit of {run.workers}")
            queued = queued or _was_kept_waiting(run, attempt)
        return queued


def _was_kept_waiting(run: Run, attempt: Attempt) -> bool:
    """Whether it started later than it could have, with more nodes free to run than workers."""
    if attempt.number > 1 or run.workers is None:
        return False
    instant, depth = run.history.instant, run.setting.plan.depth
    node = run.setting.nodes[attempt.node]
    ready = max(map(run.settled, node.depends_on), default=0)
    if ready > attempt.started or instant[ready] == instant[attempt.started]:
        return False
    return sum(depth[each.id] == depth[node.id] for each in run.setting.waited_for) > run.workers
