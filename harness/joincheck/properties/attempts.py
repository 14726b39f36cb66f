from joincheck.judging.activations import Activation
from joincheck.judging.observe import Run
from joincheck.judging.outcome import Divergence, Outcome
from joincheck.judging.provenance import Write
from joincheck.properties.base import Finding, Property, Violation
from joincheck.running.history import NEVER, Attempt, Fate, Finish
from joincheck_reference import Decision


class Attempts(Property):
    id = "attempts"
    rule = "timeouts are enforced and never early; retries are made, and bounded"
    reason = "Each attempt costs, and a late answer is stale."
    fix = (
        "Give each attempt its own timer from the moment of its call, drop an answer that comes "
        "after it, and make at most `retries + 1` calls."
    )
    needs = frozenset({"timeouts", "retries"})
    follows = frozenset()

    def on_timeline(self, run: Run) -> Finding:
        exercised = False
        for activation in run.activations.values():
            node, attempts = activation.node, activation.attempts
            if len(attempts) == 1 and node.timeout_ms is None and not node.retries:
                continue
            violation = _miscounted(run, activation)
            if node.timeout_ms is not None:
                violation = _early(run, activation) or _unenforced(run, activation) or violation
            if violation:
                return violation
            exercised |= len(attempts) > 1 or activation.last.fate is Fate.TIMED_OUT
        return exercised

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        def is_late(write: Write) -> bool:
            # A late answer that leaks although a retry followed is a fault of committing.
            last = outcome.run.activations[write.node.id].last
            return write.attempt is last and last.fate is Fate.TIMED_OUT

        late = outcome.provenance.culprit(divergence.snapshot, divergence.path, is_late)
        if late is None:
            return None
        return Violation(f"{late.node.id} answered late, and its {late.path} was kept")

    def could_distort(self, outcome: Outcome) -> bool:
        return outcome.run.setting.has_timeouts


def _miscounted(run: Run, activation: Activation) -> Violation | None:
    node, made = activation.node, len(activation.attempts)
    if made > node.retries + 1:
        return Violation(
            f"{node.id} has retries: {node.retries}, and was attempted {made} times",
            # After a failure, a join that fires again looks like a retry.
            unless=frozenset({"dependency-order"} if len(node.depends_on) > 1 else ()),
        )
    if not (activation.owed_a_retry and node.wait) or activation.last.ended > run.decided:
        return None
    if run.stopping < run.decided or run.decision in (None, Decision.CONFLICT):
        return None
    released_anyway = run.released and not _led_to(run, activation.last, run.decided)
    return Violation(
        f"{node.id} has retries: {node.retries}, and was given up after attempt {made}",
        unless=frozenset({"release-gate"} if released_anyway else ()),
    )


def _led_to(run: Run, attempt: Attempt, moment: int) -> bool:
    """Whether this attempt's answer, and no other, was what the executor was waiting for."""
    history = run.history
    return [e for e in history.attempts if history.same_instant(e.answered, moment)] == [attempt]


def _early(run: Run, activation: Activation) -> Violation | None:
    """The executor moved on from a running attempt when a timer fired, and for no other reason."""
    node = activation.node
    for index, attempt in enumerate(activation.attempts, 1):
        moved_on = _moved_on(run, activation, attempt, activation.attempts[index : index + 1])
        still_running = moved_on < attempt.ended or attempt.fate is Fate.CANCELLED
        stopping = run.stopping < moved_on or run.decision is Decision.CONFLICT
        if still_running and run.history.by_clock(moved_on) and not stopping:
            return Violation(
                f"{node.id} was given up before its {node.timeout_ms} ms had passed",
                unless=frozenset({"release-gate"} if moved_on >= run.decided else ()),
            )
    return None


def _moved_on(run: Run, activation: Activation, attempt: Attempt, retry: list[Attempt]) -> int:
    signs = [each.started for each in retry]
    if activation.node.wait:  # a detached step may be dropped at any time
        signs += [attempt.cancelled, run.decided, _first_dependent(run, activation)]
    return min(signs, default=NEVER)


def _first_dependent(run: Run, activation: Activation) -> int:
    dependents = (a for a in run.activations.values() if activation.node.id in a.node.depends_on)
    return min((each.started for each in dependents), default=NEVER)


def _unenforced(run: Run, activation: Activation) -> Violation | None:
    node, last = activation.node, activation.last
    if last.fate is not Fate.TIMED_OUT or not node.wait:
        return None
    if run.decision is None and not run.history.crash and run.history.finish is not Finish.RUNAWAY:
        if last.answered == last.cancelled == NEVER:
            message = f"{node.id} hung, and its {node.timeout_ms} ms timeout never ended the wait"
            return Violation(message, unless=frozenset({"termination"}))
        return None
    ran_to_the_end = run.released or (run.decision is Decision.INVALID and not run.stops)
    completed = run.decided if ran_to_the_end else NEVER
    went_on = min(completed, _first_dependent(run, activation))
    if node.required and last.answered < went_on < NEVER:
        ignores_failures = {"release-gate", "dependency-order"}
        return Violation(
            f"{node.id} answered after its {node.timeout_ms} ms timeout, and the run went on",
            unless=frozenset(() if _led_to(run, last, went_on) else ignores_failures),
        )
    return None
