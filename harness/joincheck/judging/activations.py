"""Groups the calls of a run into the turns of its nodes."""

from collections.abc import Iterable
from dataclasses import replace

from joincheck.case import Answer
from joincheck.running.history import NEVER, Attempt, Fate, History
from joincheck.setting import Setting
from joincheck_reference import Node, parts, routing
from joincheck_reference.model import Kind
from joincheck_reference.states import Endings

FAILURES = (Fate.FAILED, Fate.TIMED_OUT)


class Activation:
    """One turn of a node: a first attempt and its retries."""

    __slots__ = ("attempts", "last", "node", "started")

    def __init__(self, node: Node, first: Attempt) -> None:
        self.node = node
        self.attempts = [first]
        self.last = first
        self.started = first.started

    def add(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        self.last = attempt

    @property
    def failed(self) -> bool:
        return self.last.fate in FAILURES and len(self.attempts) > self.node.retries

    @property
    def owed_a_retry(self) -> bool:
        return self.last.fate in FAILURES and len(self.attempts) <= self.node.retries

    @property
    def cleared(self) -> int:
        """When it settled in a way that lets its dependents start."""
        passes = self.last.fate is Fate.SUCCEEDED or (self.failed and not self.node.required)
        return self.last.ended if passes else NEVER


def endings_of(activations: Iterable[Activation], skipped: Iterable[str] = ()) -> Endings:
    succeeded, failed = {}, set()
    for each in activations:
        if each.last.fate is Fate.SUCCEEDED:
            succeeded[each.node.id] = each.last.answer.writes
        elif each.failed:
            failed.add(each.node.id)
    return Endings(succeeded, failed, set(skipped))


def settle(setting: Setting, activations: dict[str, Activation]) -> dict[str, int]:
    """Find the nodes that settle without a call, each at the moment when that became certain.

    Gives those that are to be skipped. The collector of a map is added to `activations`.
    """
    plan, request = setting.plan, setting.case.request
    skipped: dict[str, int] = {}
    succeeded, failed, _ = endings_of(activations.values())
    endings = Endings(succeeded := dict(succeeded), failed, skipped)
    cleared = {name: each.cleared for name, each in activations.items()}
    for node in plan.order:
        ready = max((cleared.get(name, NEVER) for name in node.depends_on), default=0)
        if ready < NEVER and routing.is_skipped(plan, request, endings, node):
            skipped[node.id] = cleared[node.id] = ready
        elif ready < NEVER and node.kind is Kind.COLLECTOR:
            succeeded[node.id], cleared[node.id] = (
                parts.results(plan, request, endings, node),
                ready,
            )
            whole = Attempt(
                node.id, 1, Answer(succeeded[node.id]), b"", ready, 0, Fate.SUCCEEDED, ready
            )
            activations[node.id] = Activation(node, whole)
    return skipped


def by_lap(setting: Setting, history: History) -> History:
    """The same history, with each call of a node in a loop named after its lap."""
    laps: dict[str, list[Node]] = {}
    for node in setting.plan.order:
        laps.setdefault(node.step, []).append(node)
    activations: dict[str, Activation] = {}
    latest: dict[str, Activation] = {}
    attempts, is_routed = [], not setting.used.isdisjoint({"conditions", "map", "handlers"})
    for attempt in history.attempts:
        step, current = attempt.node, latest.get(attempt.node)
        later = laps[step][current.node.lap if current else 0 :]
        if current and (not later or current.cleared > attempt.started):
            current.add(attempt)
        else:
            skipped = settle(setting, dict(activations)) if is_routed else {}
            node = next((each for each in later if each.id not in skipped), later[0])
            current = latest[step] = activations[node.id] = Activation(node, attempt)
        attempts.append(replace(attempt, node=current.node.id))
    return replace(history, attempts=attempts)
