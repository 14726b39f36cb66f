from joincheck.judging.outcome import Divergence, Outcome
from joincheck.properties.base import Finding, Property, Violation, describe
from joincheck.running.tampering import MARK
from joincheck_reference.paths import ABSENT, overlap
from joincheck_reference.values import thaw


class Projection(Property):
    id = "projection"
    rule = "a step receives its reads and nothing else"
    reason = "A step cannot leak what it never had."
    fix = "Build the inputs from `reads` alone, path by path, and leave out what the view lacks."
    needs = frozenset({"projection"})

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        path, expected, actual, reader, _ = divergence
        if reader is None or reader.reads is None or not (expected is ABSENT or actual is ABSENT):
            return None
        if not any(f"{each}.".startswith(f"{path}.") for each in reader.reads):
            return None  # within a value, so the view is wrong and not the choice of paths
        # Where some node writes, a lost or hidden write would look the same.
        written = outcome.plan.changers.overlapping(path)
        unless = frozenset({"isolation", "final-state"} if written else ())
        return Violation(describe(divergence), unless, vague=True)

    def on_outcome(self, outcome: Outcome) -> Finding:
        withheld = False
        for attempt in outcome.observed_inputs:
            reads = outcome.run.setting.nodes[attempt.node].reads
            if reads is None:
                continue
            if extra := thaw(attempt.inputs).keys() - {*reads, MARK}:
                return Violation(f"{attempt.node} received {min(extra)}, which it does not read")
            withheld = withheld or any(_is_unread(key, reads) for key in outcome.request)
        return withheld


def _is_unread(key: str, reads: tuple[str, ...]) -> bool:
    return not any(overlap(key, path) for path in reads)
