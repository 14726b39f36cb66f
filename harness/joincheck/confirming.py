"""Keeps a slow machine from being taken for a faulty executor."""

from joincheck.judging.judge import Failure, Judge
from joincheck.properties import PROPERTIES
from joincheck.scheduling.explore import Exploration

SLOW_REPLAYS = 2


def needs_confirming(exploration: Exploration, name: str, crashed: bool) -> bool:
    """Whether a wrong guess at an idle point, or a stall near a deadline, could look like this."""
    if exploration.candidate.transport.exact:
        return False
    return exploration.setting.has_timeouts or (PROPERTIES[name].needs_idle_points and not crashed)


def stands(exploration: Exploration, failure: Failure) -> bool:
    crashed = bool(failure.runs[0].history.crash)
    for _ in range(SLOW_REPLAYS * needs_confirming(exploration, failure.property, crashed)):
        judge = Judge(exploration.setting, exploration.twins)
        for run in exploration.replay((run.schedule for run in failure.runs), slowly=True):
            judge.add(run)
        if all(name != failure.property for name, _ in judge.failures):
            return False
    return True
