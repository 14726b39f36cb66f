from joincheck.judging.outcome import Divergence, Outcome
from joincheck.judging.provenance import Write
from joincheck.properties.base import Finding, Property, Violation, unless
from joincheck_reference.paths import ABSENT
from joincheck_reference.values import State


class AtomicCommit(Property):
    id = "atomic-commit"
    rule = "nothing of a failed attempt is committed, and a node commits wholly or not at all"
    reason = "Half a result looks like a result."
    fix = (
        "Let an attempt write to a buffer of its own. Apply the buffer whole on success, and drop "
        "it on failure or timeout."
    )
    needs_stopped_state = True

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        state, path = divergence.snapshot, divergence.path
        if leak := outcome.provenance.culprit(state, path, _from_failure):
            return _leaked(leak)
        if divergence.reader is not None:
            return None
        return _torn(outcome, state, outcome.provenance.near(path))

    def on_outcome(self, outcome: Outcome) -> Finding:
        state = outcome.state
        if state is None:
            return False
        if not outcome.released and not outcome.is_state_before(max(outcome.plan.depth.values())):
            if leak := outcome.provenance.any_culprit(state, _from_failure):
                return _leaked(leak)
            if torn := _torn(outcome, state, outcome.provenance.writes):
                return torn
        return outcome.failed_with_writes

    def could_distort(self, outcome: Outcome) -> bool:
        can_tear = any(len(node.writes) > 1 for node in outcome.plan.order)
        return outcome.failed_with_writes or (can_tear and bool(outcome.graph.postconditions))


def _from_failure(write: Write) -> bool:
    return write.from_failure


def _leaked(write: Write) -> Violation:
    attempt = write.attempt
    return Violation(
        f"attempt {attempt.number} of {attempt.node} {attempt.fate.value}, "
        f"and its write to {write.path} was committed"
    )


def _torn(outcome: Outcome, state: State, writes: list[Write]) -> Violation | None:
    provenance = outcome.provenance
    for lost in writes:
        if (
            len(lost.node.writes) > 1
            and not lost.from_failure
            and provenance.is_missing(state, lost)
        ):
            for kept in provenance.of(lost.node):
                if kept.attempt is lost.attempt and provenance.is_in(state, kept):
                    message = f"{kept.path} of {kept.node.id} was committed without its {lost.path}"
                    # An executor that loses certain values tears nodes apart as a side effect.
                    loser = "deletion" if lost.value is ABSENT else "final-state"
                    clobbered = ("conflict-exact", "conflict-nested") if outcome.realised else ()
                    return Violation(message, unless(loser, *clobbered))
    return None
