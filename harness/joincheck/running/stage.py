"""The gates and the clock of one run, whatever carries the executor. It writes the history."""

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
from joincheck.running.signals import Signal, Signals
from joincheck.setting import Setting
from joincheck_reference.values import Json

SPARE_CALLS = 20
"""Calls of one node beyond its retries and laps, after which the run is cut short."""


class Waiting:
    """An attempt that is held at its gate."""

    __slots__ = ("attempt", "deadline_ms", "due_ms", "gate", "latest_ms")

    def __init__(self, attempt: Attempt, timeout_ms: int | None) -> None:
        answer, now = attempt.answer, attempt.started_ms
        self.attempt = attempt
        self.gate: Gate = (attempt.node, attempt.number)
        self.due_ms = inf if answer.act is Act.HANG else now + answer.delay_ms
        self.deadline_ms = inf if timeout_ms is None else now + timeout_ms
        self.latest_ms = inf
        """A step that is scripted to answer in time must not be held beyond this."""
        if timeout_ms is not None and self.due_ms < self.deadline_ms:
            self.latest_ms = now + timeout_ms * LATEST_IN_TIME


class Stage:
    def __init__(self, setting: Setting) -> None:
        self.history = History()
        self.now_ms = 0.0
        self.waiting: dict[Gate, Waiting] = {}
        self.steps, self._other = setting.scripts, setting.other
        self.runaway = False
        self.overtaken = False
        """An attempt that was to answer in time has timed out, through no fault of the executor."""
        self.features, self.is_valid = setting.features, not setting.problems
        self.calls = dict.fromkeys(setting.steps, 0)
        self._laps = max((loop["max_laps"] for loop in setting.case.graph.loops), default=1)
        self._deadline_ms = setting.case.graph.deadline_ms or 0
        self._nodes, self._answer = setting.steps, setting.answer
        self._returned = b""
        self._first_release = 0
        self._instant = 0
        self._moment()  # the beginning, which is when a node that is skipped at once settles
        self.signals = Signals(setting.case, self.history)

    def _moment(self) -> int:
        instants = self.history.instant
        instants.append(self._instant)
        self.history.ms.append(self.now_ms)
        return len(instants) - 1

    # What the executor does.

    def start(self, node: str, inputs: Json) -> Attempt:
        if not isinstance(node, str) or node not in self._nodes:
            hint = f". It is mapped: call {node}[0] and so on" * (f"{node}[0]" in self._nodes)
            raise AdapterError(
                f"world.call needs the id of a node, and got {abbreviated(node)}{hint}"
            )
        frozen = snapshot(inputs, "the inputs given to world.call")
        declared = self._nodes[node]
        number = self.calls[node] = self.calls[node] + 1
        if number > declared.retries * self._laps + SPARE_CALLS:
            self.runaway = True
        answer = self._answer(node, number, frozen)
        attempt = Attempt(node, number, answer, frozen, self._moment(), self.now_ms)
        self.history.attempts.append(attempt)
        self.waiting[node, number] = Waiting(attempt, declared.timeout_ms)
        return attempt

    def cancel(self, attempt: Attempt) -> None:
        attempt.cancelled = min(attempt.cancelled, self._moment())
        attempt.cancellations += 1
        if not attempt.persists:
            self.waiting.pop((attempt.node, attempt.number), None)
            if attempt.ended == NEVER:
                attempt.fate, attempt.ended = Fate.CANCELLED, attempt.cancelled

    def deliver(self, attempt: Attempt) -> None:
        attempt.answered = self._moment()
        if attempt.ended == NEVER:
            attempt.fate = Fate.SUCCEEDED if attempt.answer.act is Act.SUCCEED else Fate.FAILED
            attempt.ended = attempt.answered

    def release(self, state: Json, boundary: str, key: str | None) -> None:
        frozen = checked_release(state, boundary, key)
        self.history.releases.append(Release(self._moment(), frozen, boundary, key))

    def note(self, kind: str, data: Json) -> None:
        data = checked_note(kind, data)
        if kind == "listen":
            self.signals.listening.add(data["signal"])
        else:
            self.history.notes.append(Note(self._moment(), kind, data))

    def conclude(self, returned: Json) -> None:
        fields = read_result(returned, bool(self.history.openings()), self.features)
        self.history.result = Result(self._moment(), *fields)
        self._returned = snapshot_again(result_view(returned, self.features))

    def crash(self, error: str) -> None:
        self._moment()
        self.history.crash = error

    def reread(self, released: list[Json], returned: Json) -> None:
        """Compare the executor's live objects with what they were."""
        for release, live in zip(self.releases_of_this_life(), released, strict=True):
            self._compare("the released state", release.state, live)
        if returned is not None:
            self._compare("the result", self._returned, result_view(returned, self.features))

    def _compare(self, what: str, before: bytes, live: Json) -> None:
        if self.history.rewrite is None and (after := snapshot_again(live)) != before:
            self.history.rewrite = Rewrite(what, before, after)

    # What the harness does.

    def open(self, gates: tuple[Gate, ...]) -> None:
        self._instant += 1
        for gate in gates:
            self.waiting.pop(gate, None)

    def signal(self, gate: Gate) -> Signal:
        return self.signals.send(gate, self._moment())

    def new_life(self) -> int:
        """Forget the executor's calls and its clock. Gives the moment of the restart."""
        self.waiting.clear()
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
        for held in self.waiting.values():
            attempt = held.attempt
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
        saved = {each.data["key"]: each.data["value"] for each in self.history.noted("save")}
        return {"saved": saved, "policy": self.signals.policy, "other": self._other}

    def releases_of_this_life(self) -> list[Release]:
        return self.history.releases[self._first_release :]

    def is_waiting(self, gate: Gate) -> bool:
        return gate in self.waiting

    def next_own_time(self) -> float:
        """When a gate next becomes ready or passes its deadline."""
        times = (time for held in self.waiting.values() for time in (held.due_ms, held.deadline_ms))
        return min((time for time in times if time > self.now_ms), default=inf)

    def deadlines_matter_until(self) -> float:
        """By then, an executor has had twice each pending timeout to enforce it."""
        timed = (held for held in self.waiting.values() if held.deadline_ms < inf)
        ends = (2 * held.deadline_ms - held.attempt.started_ms for held in timed)
        return max([2 * self._deadline_ms, *ends])
