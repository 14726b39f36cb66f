from joincheck.judging.lives import life_of
from joincheck.judging.observe import Run
from joincheck.properties.base import FeatureProperty, Finding, Violation, unless
from joincheck.running.history import NEVER, RESTART, Attempt
from joincheck.running.tampering import is_marked
from joincheck_reference.values import same, thaw


class _Restart(FeatureProperty):
    feature = "restart"

    def disturbance(self, run: Run) -> str | None:
        return "after a restart" if run.restarted else None


def _early_joins(run: Run) -> frozenset[str]:
    """A release that did not wait for a map's items looks like one that used them."""
    return unless("map-join", "release-gate") if "map" in run.setting.used else unless()


class RestartResult(_Restart):
    id = "restart-result"
    rule = "a result that anything has acted on survives a crash, and its node is not run again"
    reason = "A second answer may differ from the one that was used."
    fix = (
        "Save a node's result before any dependent starts and before release, and load the saved "
        "results on start."
    )

    def on_timeline(self, run: Run) -> Finding:
        history, exercised = run.recorded, False
        for attempt in history.attempts if run.restarted else ():
            accepted, life = _accepted(run, attempt), life_of(history, attempt.started)
            exercised |= accepted < history.signalled(RESTART)[-1]
            for again in history.attempts:
                is_repeat = again.node == attempt.node and life_of(history, again.started) > life
                if is_repeat and accepted < again.started:
                    message = (
                        f"{again.node} ran again after a restart, though its result was in use"
                    )
                    return Violation(message, _early_joins(run))
        return exercised


def _accepted(run: Run, attempt: Attempt) -> int:
    """When something first acted on how this attempt ended, and not on a later one."""
    history, nodes = run.recorded, run.setting.nodes
    uses = [
        each.started for each in history.attempts if attempt.node in nodes[each.node].depends_on
    ]
    uses += [each.moment for each in history.releases if nodes[attempt.node].wait]
    return min((moment for moment in uses if moment > attempt.ended), default=NEVER)


class RestartRelease(_Restart):
    id = "restart-release"
    rule = "across crashes there is one release: a repeat has the same key and the same state"
    reason = "The receiver must see one result."
    fix = (
        "Save the state and a key, then release with that key, and only then record that the run "
        "is released."
    )
    follows = frozenset({"restart-result"})

    def on_timeline(self, run: Run) -> Finding:
        history = run.recorded
        if not history.releases:
            message = "the run returned released, and never released"
            is_early = run.completed() > run.decided
            return run.released and Violation(
                message, unless("release-gate") if is_early else unless()
            )
        first, *others = history.releases
        for again in others:
            if life_of(history, again.moment) == life_of(history, first.moment):
                continue
            if first.key is None or again.key != first.key:
                return Violation("the run was released again after a restart, not under one key")
            if not same(thaw(first.state), thaw(again.state)):
                states = f"{first.state.decode()} and then {again.state.decode()}"
                masks = unless("isolation") if is_marked(first.state + again.state) else unless()
                return Violation(f"one key was used to release {states}", masks | _early_joins(run))
        return any(first.moment < moment for moment in history.signalled(RESTART))
