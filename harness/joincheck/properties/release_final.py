from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation
from joincheck.running.tampering import is_marked
from joincheck_reference.values import same, thaw


class ReleaseFinal(Property):
    id = "release-final"
    rule = "a boundary opens at most once, and nothing released or decided changes afterwards"
    reason = "Others have acted on it."
    fix = "Release once, and hand out a deep copy that no running task can reach."
    follows = frozenset()

    def on_timeline(self, run: Run) -> Finding:
        history, result = run.history, run.history.result
        if run.decision is None:
            return False
        if history.releases[1:] and len(history.releases) > len(
            {each.boundary for each in history.releases}
        ):
            return Violation(f"the run was released {len(history.releases)} times")
        if result is not None and history.releases and (finals := history.openings()):
            if finals[0].moment > result.moment:
                return Violation(f"the run was released after it had returned {result.decision}")
            if result.decision is not run.decision:
                return Violation(f"the run was released, and then returned {result.decision}")
            released, returned = finals[0].state, result.state
            if returned not in (None, released) and not same(thaw(released), thaw(returned or b"")):
                return _changed("between release and return, the state", released, returned or b"")
        if history.rewrite is not None:
            what, before, after = history.rewrite
            return _changed(f"after the decision, {what}", before, after)
        return True


def _changed(what: str, before: bytes, after: bytes) -> Violation:
    message = f"{what} changed from {before.decode()} to {after.decode()}"
    return Violation(message, unless=frozenset({"isolation"} if is_marked(before + after) else ()))
