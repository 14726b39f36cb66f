"""The gates and the clock of one run, whatever carries the executor. It writes the history."""

from bisect import bisect_left, insort
from math import inf
from reprlib import repr as abbreviated

from joincheck.case import LATEST_IN_TIME, Act, Gate
from joincheck.errors import AdapterError
from joincheck.running.history import NEVER, Attempt, Fate, History, Note, Release, Result, Rewrite
from joincheck.running.results import (
    checked_note,
    checked_release,
    read_result,
    result_view,
    snapshot,
    snapshot_again,
)
from joincheck.running.signals import Signal, Signals, first_policy
from joincheck.setting import Setting
from joincheck_reference.values import Json

SPARE_CALLS = 20
"""Calls of one node beyond its retries and laps, after which the run is cut short."""

# Looking a member up in its enum is slow, and these are needed for each call.
_HANG, _SUCCEED, _SUCCEEDED = Act.HANG, Act.SUCCEED, Fate.SUCCEEDED


class Timed:
    """An attempt that is held at its gate, and has a delay or a timeout."""

    __slots__ = ("attempt", "deadline_ms", "due_ms", "is_due", "latest_ms")

    def __init__(self, attempt: Attempt, timeout_ms: int | None) -> None:
        answer, now = attempt.answer, attempt.started_ms
        self.attempt = attempt
        self.due_ms = inf if answer.act is Act.HANG else now + answer.delay_ms
        self.is_due = self.due_ms <= now
        self.deadline_ms = inf if timeout_ms is None else now + timeout_ms
        self.latest_ms = inf
        """A step that is scripted to answer in time must not be held beyond this."""
        if timeout_ms is not None and self.due_ms < self.deadline_ms:
            self.latest_ms = now + timeout_ms * LATEST_IN_TIME


class Stage:
    def __init__(self, setting: Setting) -> None:
        self.history = history = History([], [], [], [], [], [0], [0.0], set())
        """Its first moment is the beginning, when a node that is skipped at once settles."""
        self.now_ms = 0.0
        self.ready: list[Gate] = []
        """The gates that can open now, sorted."""
        self.timed: dict[Gate, Timed] = {}
        self.runaway = False
        self.overtaken = False
        """An attempt that was to answer in time has timed out, through no fault of the executor."""
        self.setting = setting
        self.calls: dict[str, int] = {}
        self._returned = b""
        self._first_release = self._instant = 0
        self.signals = Signals(setting.case, history) if setting.case.events else None
        """Only once there may be any."""

    def _moment(self) -> int:
        history = self.history
        history.instant.append(self._instant)
        history.ms.append(self.now_ms)
        return len(history.ms) - 1

    # What the executor does.

    def start(self, node: str, inputs: Json) -> Attempt:
        setting = self.setting
        if not isinstance(node, str) or node not in setting.steps:
            hint = f". It is mapped: call {node}[0] and so on" * (f"{node}[0]" in setting.steps)
            raise AdapterError(
                f"world.call needs the id of a node, and got {abbreviated(node)}{hint}"
            )
        frozen = snapshot(inputs, "the inputs given to world.call")
        number = self.calls[node] = self.calls[node] + 1 if node in self.calls else 1
        declared, answer = setting.steps[node], setting.answer(node, number, frozen)
        if number > SPARE_CALLS:
            laps = max((loop["max_laps"] for loop in setting.case.graph.loops), default=1)
            self.runaway |= number > declared.retries * laps + SPARE_CALLS
        attempt = Attempt(node, number, answer, frozen, self._moment(), self.now_ms)
        self.history.attempts.append(attempt)
        if declared.timeout_ms is not None or answer.delay_ms or answer.act is _HANG:
            held = self.timed[node, number] = Timed(attempt, declared.timeout_ms)
            if not held.is_due:
                return attempt
        insort(self.ready, (node, number))
        return attempt

    def cancel(self, attempt: Attempt) -> None:
        attempt.cancelled = min(attempt.cancelled, self._moment())
        attempt.cancellations += 1
        if not attempt.persists:
            self._let_go((attempt.node, attempt.number))
            if attempt.ended == NEVER:
                attempt.fate, attempt.ended = Fate.CANCELLED, attempt.cancelled

    def deliver(self, attempt: Attempt) -> None:
        attempt.answered = self._moment()
        if attempt.ended == NEVER:
            attempt.fate = _SUCCEEDED if attempt.answer.act is _SUCCEED else Fate.FAILED
            attempt.ended = attempt.answered

    def release(self, state: Json, boundary: str, key: str | None) -> None:
        frozen = checked_release(state, boundary, key)
        self.history.releases.append(Release(self._moment(), frozen, boundary, key))

    def note(self, kind: str, data: Json) -> None:
        data = checked_note(kind, data)
        if kind == "listen":
            self.signals = self.signals or Signals(self.setting.case, self.history)
            self.signals.listening.add(data["signal"])
        else:
            self.history.notes.append(Note(self._moment(), kind, data))

    def conclude(self, returned: Json) -> None:
        features, history = self.setting.features, self.history
        fields = read_result(returned, bool(history.releases and history.openings()), features)
        history.result = Result(self._moment(), *fields)
        self._returned = snapshot_again(result_view(returned, features))

    def crash(self, error: str) -> None:
        self._moment()
        self.history.crash = error

    def reread(self, released: list[Json], returned: Json) -> None:
        """Compare the executor's live objects with what they were."""
        for index, live in enumerate(released, self._first_release):
            self._compare("the released state", self.history.releases[index].state, live)
        if returned is not None:
            self._compare(
                "the result", self._returned, result_view(returned, self.setting.features)
            )

    def _compare(self, what: str, before: bytes, live: Json) -> None:
        if self.history.rewrite is None and (after := snapshot_again(live)) != before:
            self.history.rewrite = Rewrite(what, before, after)

    # What the harness does.

    def open(self, gates: tuple[Gate, ...]) -> None:
        self._instant += 1
        for gate in gates:
            self._let_go(gate)

    def _let_go(self, gate: Gate) -> None:
        ready = self.ready
        index = bisect_left(ready, gate)
        if index < len(ready) and ready[index] == gate:
            del ready[index]
        if self.timed:
            self.timed.pop(gate, None)

    def signal(self, gate: Gate) -> Signal:
        assert self.signals is not None
        return self.signals.send(gate, self._moment())

    def new_life(self) -> int:
        """Forget the executor's calls and its clock. Gives the moment of the restart."""
        self.ready.clear()
        self.timed.clear()
        self.now_ms = 0.0
        self._first_release = len(self.history.releases)
        self._instant += 1
        return self._moment()

    def advance(self, to_ms: float) -> None:
        self._instant += 1
        self.history.clock_instants.add(self._instant)
        self.set_clock(to_ms)

    def set_clock(self, to_ms: float) -> None:
        self.now_ms = to_ms
        for gate, held in self.timed.items():
            attempt = held.attempt
            if not held.is_due and held.due_ms <= to_ms:
                held.is_due = True
                insort(self.ready, gate)
            if held.deadline_ms < inf and attempt.ended == NEVER:
                timeout = held.deadline_ms - attempt.started_ms
                if attempt.started_ms + self.history.earliest(timeout) <= to_ms:
                    attempt.fate, attempt.ended = Fate.TIMED_OUT, self._moment()
                    self.overtaken |= held.latest_ms < inf

    # What the harness asks.

    def moments(self) -> int:
        return len(self.history.instant)

    def surroundings(self) -> Json:
        """What the world holds when an executor starts."""
        saves = self.history.noted("save") if self.history.notes else ()
        return {
            "saved": {each.data["key"]: each.data["value"] for each in saves} if saves else {},
            "policy": self.signals.policy if self.signals else first_policy(self.setting.case),
            "other": self.setting.other,
        }

    def releases_of_this_life(self) -> list[Release]:
        return self.history.releases[self._first_release :]

    def is_waiting(self, gate: Gate) -> bool:
        return gate in self.timed or gate in self.ready

    def is_delayed(self) -> bool:
        return not all(held.is_due for held in self.timed.values())

    def latest_ms(self) -> float:
        """Until when every gate may stay shut."""
        return min((held.latest_ms for held in self.timed.values()), default=inf)

    def next_own_time(self) -> float:
        """When a gate next becomes ready or passes its deadline."""
        times = (time for held in self.timed.values() for time in (held.due_ms, held.deadline_ms))
        return min((time for time in times if time > self.now_ms), default=inf)

    def deadlines_matter_until(self) -> float:
        """By then, an executor has had twice each pending timeout to enforce it."""
        timed = (held for held in self.timed.values() if held.deadline_ms < inf)
        ends = (2 * held.deadline_ms - held.attempt.started_ms for held in timed)
        return max([2 * (self.setting.case.graph.deadline_ms or 0), *ends])
