"""What the harness can do to a run besides answering steps: send events, and redeliver."""

from typing import NamedTuple

from joincheck.case import RESOLUTIONS, REUSES, Case, Event, Gate
from joincheck.running.history import NEVER, REDELIVERY, Attempt, Fate, History, Note
from joincheck_reference.values import Json

RESOLUTION = "approved"
"""The answer of a hold's owner. It is the one that most tempts an executor to release."""


class Signal(NamedTuple):
    """As the executor's side of a transport receives it."""

    name: str
    data: Json


def first_policy(case: Case) -> Json:
    return {"latest": case.graph.policy, "revoked": []}


class Signals:
    def __init__(self, case: Case, history: History) -> None:
        self.listening: set[str] = set()
        self.policy: Json = first_policy(case)
        self._pinned, self._history = case.graph.policy, history
        self._events = [each for each in case.events if each not in REUSES]
        self._redelivers = any(a.again is not None for each in case.steps.values() for a in each)
        self._redelivered: set[Gate] = set()
        if Event.REVOKE_FIRST in self._events:
            self.send((Event.REVOKE_FIRST, 0), moment=0)

    def ready(self) -> list[Gate]:
        gates: list[Gate] = [(each.value, 0) for each in self._events if self._is_due(each)]
        if REDELIVERY in self.listening and self._redelivers:
            attempts = (a for a in self._history.attempts if a.answer.again is not None)
            again = ((each.node, -each.number) for each in attempts if self._lease_is_over(each))
            gates += [gate for gate in again if gate not in self._redelivered]
        return gates

    def _is_due(self, event: Event) -> bool:
        history = self._history
        if event in RESOLUTIONS:
            after = "open_hold" if event is Event.RESOLVE else "close_hold"
            latest = history.noted("open_hold", "close_hold")[-1:]
            return [each.kind for each in latest] == [after] and "resolution" in self.listening
        is_heard = event is not Event.CANCEL or "cancel" in self.listening
        return is_heard and not (history.result or history.crash)

    def _lease_is_over(self, attempt: Attempt) -> bool:
        if attempt.fate is not Fate.TIMED_OUT:
            return attempt.fate is Fate.SUCCEEDED
        # A timeout may be enforced late, so wait until the executor shows that it has moved on.
        history = self._history
        retried = any(
            a.node == attempt.node and a.number > attempt.number for a in history.attempts
        )
        return retried or attempt.cancelled < NEVER or history.result is not None

    def send(self, gate: Gate, moment: int) -> Signal:
        name, number = gate
        signal = self._redelivery(gate) if number else self._event(Event(name))
        self._history.signals.append(Note(moment, REDELIVERY if number else name, signal.data))
        return signal

    def _redelivery(self, gate: Gate) -> Signal:
        self._redelivered.add(gate)
        [attempt] = (each for each in self._history.attempts if (each.node, -each.number) == gate)
        data = {"node": attempt.node, "attempt": attempt.number, "writes": attempt.answer.again}
        return Signal(REDELIVERY, data)

    def _event(self, event: Event) -> Signal:
        self._events.remove(event)
        if event is Event.CANCEL:
            return Signal("cancel", {})
        if event in RESOLUTIONS:
            return Signal("resolution", {"resolution": RESOLUTION})
        revoked = self.policy["revoked"] if event is Event.REPUBLISH else [self._pinned]
        self.policy = {"latest": f"successor of {self._pinned}", "revoked": revoked}
        return Signal("policy", self.policy)
