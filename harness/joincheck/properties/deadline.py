from bisect import bisect_left
from collections.abc import Iterator

from joincheck.case import EARLIEST_LATE
from joincheck.judging.observe import Run, Stop
from joincheck.properties.base import FeatureProperty, Finding, Violation, unless
from joincheck.running.history import NEVER
from joincheck_reference import Decision
from joincheck_reference.interpreter import Reason


class Deadline(FeatureProperty):
    id = "deadline"
    rule = "the whole request, retries included, ends at its deadline and not before"
    reason = "A limit for each node is no limit for a chain."
    fix = (
        "Set one timer when the run starts. When it fires, cancel what is in flight and start "
        "nothing more, retries included."
    )
    feature = "deadline"
    needs_idle_points = True

    def stops(self, run: Run) -> Iterator[Stop]:
        # Times are known only for moments, so the deadline is put at the last one before it.
        passed = bisect_left(run.history.ms, run.history.earliest(_deadline(run)))
        yield max(passed - 1, 0), Reason.DEADLINE
        for each in run.activations.values():
            if each.owed_a_retry and each.node.wait:  # its backoff may not have fitted
                yield each.last.ended, Reason.DEADLINE

    def on_timeline(self, run: Run) -> Finding:
        history, deadline = run.history, _deadline(run)

        def is_late(moment: int) -> bool:
            return moment < NEVER and history.ms[moment] > deadline * EARLIEST_LATE

        def too_late(what: str, moment: int) -> Violation:
            return Violation(
                f"{what} at {history.ms[moment]:.0f} ms, with a deadline of {deadline}"
            )

        for attempt in history.attempts:
            if is_late(attempt.started) and attempt.started < run.decided:
                return too_late(
                    f"attempt {attempt.number} of {attempt.node} started", attempt.started
                )
        if run.decision is None:
            return False
        if run.released and is_late(run.completed()):
            return too_late("the run was released", run.decided)
        stubborn = any(
            a.answer.ignores_cancel and a.cancelled < run.decided for a in history.attempts
        )
        if is_late(run.decided) and run.completed() > run.decided and not stubborn:
            return too_late(f"the run was {run.decision}", run.decided)
        if run.decision is not Decision.BLOCKED or run.first_failure < run.decided:
            return False
        if not run.stops and history.by_clock(run.decided):
            return too_late("the run was given up", run.decided)._replace(unless=unless("attempts"))
        return Reason.DEADLINE in run.stops and history.by_clock(run.decided)


def _deadline(run: Run) -> int:
    return run.setting.case.graph.deadline_ms or 0
