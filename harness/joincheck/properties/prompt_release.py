from joincheck.judging.observe import Run
from joincheck.judging.sifting import is_racer
from joincheck.properties.base import TIMELINE_FAULTS, Finding, Property, Violation
from joincheck.running.history import NEVER, Finish


class PromptRelease(Property):
    id = "prompt-release"
    rule = "once every waited-for node has settled, release does not wait for a detached one"
    reason = "That is what detaching is for."
    fix = (
        "Keep detached tasks out of the set that release awaits, and don't await them while "
        "cleaning up before it."
    )
    needs_idle_points = True
    needs = frozenset({"detached"})
    follows = TIMELINE_FAULTS

    def on_timeline(self, run: Run) -> Finding:
        setting, history = run.setting, run.history
        if not setting.has_detached or run.stopping < NEVER or history.crash:
            return False
        settled = max((run.settled(node.id) for node in setting.waited_for), default=0)
        if settled == NEVER:
            return False
        if "any_join" in setting.used:  # the losers of a race may be awaited
            racers = (e for e in run.recorded.attempts if is_racer(setting.nodes.get(e.node)))
            settled = max([settled, *(e.answered for e in racers if e.answered < run.decided)])
        held = [
            each
            for each in history.attempts
            if not setting.nodes[each.node].wait
            and each.answered > settled
            and not history.same_instant(each.answered, settled)
        ]
        if run.decision is None and history.finish is not Finish.RUNAWAY:
            for each in held:
                if each.answered == each.cancelled == NEVER:
                    message = f"no decision came while the detached {each.node} hung"
                    return Violation(message, unless=frozenset({"termination"}))
        # An executor that polls may only notice a timeout when something else wakes it.
        if not run.released or history.by_clock(settled):
            return False
        for each in held:
            if each.answered < run.decided and history.same_instant(each.answered, run.decided):
                return Violation(f"release came only when the detached {each.node} answered")
        return any(each.answered > run.decided for each in held)
