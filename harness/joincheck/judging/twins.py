"""Comparisons that need no model: two cases that differ in what should not matter."""

from collections.abc import Iterator
from typing import NamedTuple

from joincheck.case import REUSES, Act
from joincheck.judging.observe import Run
from joincheck.judging.sifting import withdrawn
from joincheck.properties import PROPERTIES
from joincheck.properties.base import Finding, Property, Violation, show, unless
from joincheck.running.history import Finish
from joincheck.setting import Setting
from joincheck_reference.paths import ABSENT, read, write
from joincheck_reference.reducers import REDUCERS
from joincheck_reference.values import Json, same, thaw

_OWNERS = [each for each in PROPERTIES.values() if type(each).twin is not Property.twin]


class Twin(NamedTuple):
    owner: Property
    run: Run

    def compare(self, run: Run) -> Finding:
        theirs = self.run
        is_fair = run.workers == theirs.workers and theirs.history.finish is not Finish.OVERTAKEN
        if not is_fair or run.restarted or None in (run.decision, theirs.decision):
            return False
        if run.released == theirs.released and (
            not run.released or run.state == theirs.state or same(_state(run), _state(theirs))
        ):
            return run.released
        if _skipped_an_answer(run) or _skipped_an_answer(theirs):
            return False
        one, other = self.owner.twin_words
        message = f"{one} the run {_ending(run)}, but {other} it {_ending(theirs)}"
        if self.owner.feature is None:  # any other fault could show in one of the two alone
            return Violation(message, unless(*PROPERTIES) - {self.owner.id})
        return Violation(message, _lookalikes(run.setting))


def twin_settings(setting: Setting) -> Iterator[tuple[Property, Setting]]:
    graph = setting.case.graph
    if setting.problems or setting.plan.conflicts or not REUSES.issuperset(setting.case.events):
        return
    if setting.used & {"deadline", "budget"} or (graph.postconditions and graph.reducers):
        return  # the contract leaves it a choice of decisions
    for owner in (each for each in _OWNERS if each.feature in (None, *setting.used)):
        if case := owner.twin(setting):
            twin = Setting(case, setting.promises)
            yield from () if twin.problems or twin.misfit() else [(owner, twin)]


def _skipped_an_answer(run: Run) -> bool:
    """A call that is withdrawn uses up a scripted answer, so its node may end otherwise."""
    scripts = run.setting.scripts
    return any(len(scripts[each.node]) > 1 for each in withdrawn(run.setting, run.recorded))


def _state(run: Run) -> Json:
    """With one spelling for a reducer's identity and its absence."""
    state = thaw(run.state or b"{}")
    for path, name in run.setting.case.graph.reducers.items():
        held = read(state, path)
        if held is ABSENT or any(same(held, blank) for blank in REDUCERS[name].blanks):
            write(state, path, None)
    return state


def _ending(run: Run) -> str:
    return f"released {show(thaw(run.state or b'{}'))}" if run.released else f"was {run.decision}"


def _lookalikes(setting: Setting) -> frozenset[str]:
    """Faults that would make two runs differ for their order alone."""
    answers = [each for script in setting.case.steps.values() for each in script if not each.only]
    suspects = {
        "stable-hash": setting.overlaps or setting.has_detached,
        "isolation": any(each.mutates_inputs for each in answers),
        "atomic-commit": any(each.writes and each.act is Act.FAIL for each in answers),
        "map-order": "map" in setting.used,
        "map-join": "map" in setting.used,
        "attempts": setting.has_timeouts,
        "release-gate": setting.case.graph.max_parallel,
    }
    return unless(*(name for name, is_possible in suspects.items() if is_possible))
