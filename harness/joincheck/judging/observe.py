"""Reads a history: which calls belong together, how each node ended, and what was decided."""

from collections.abc import Hashable, Iterable
from operator import attrgetter

from joincheck.case import Schedule
from joincheck.judging.activations import Activation, by_lap, endings_of, settle
from joincheck.judging.lives import surviving
from joincheck.judging.sifting import own_steps
from joincheck.running.history import NEVER, RESTART, Attempt, Fate, History
from joincheck.setting import Setting
from joincheck_reference import Decision, Node
from joincheck_reference.interpreter import Reason
from joincheck_reference.states import Endings

Stop = tuple[int, Reason]
"""From this moment on, the run may end for this reason."""


class Run:
    def __init__(self, setting: Setting, history: History, setup: Schedule) -> None:
        self.recorded = history
        """As it happened. In `history`, laps are named, and what is not judged is left out."""
        self.restarted = bool(history.signals and history.signalled(RESTART))
        if self.restarted:
            history = surviving(history)
        if setting.is_dynamic:
            history = own_steps(setting, history)
        if setting.case.graph.loops and not setting.problems:
            history = by_lap(setting, history)
        self.setting, self.history = setting, history
        self.workers, self._setup = setup.max_parallel, setup
        self.activations: dict[str, Activation] = {}
        """Each started node's first activation."""
        self.repeats: list[Attempt] = []
        """Calls that belong to a further activation, which the graph does not ask for."""
        self.first_failure = NEVER
        """When a required node first failed for good."""
        self.decided = NEVER
        self.decision: Decision | None = None
        self.state: bytes | None = None
        self.cause: str | None = None
        self.accounts = history.result and history.result.accounts
        self._group_attempts()
        self._read_decision()
        self.released = self.decision is Decision.RELEASED
        self.skipped = settle(setting, self.activations) if setting.can_skip else {}
        self.stops: dict[Reason, int] = {}
        self.stopping = self.first_failure
        """When it first had any reason to stop, other than a conflict."""

    def allow(self, stops: Iterable[Stop]) -> None:
        """The properties of further features know of further reasons to stop."""
        for moment, reason in stops:
            if moment < self.decided:
                self.stops[reason] = min(moment, self.stops.get(reason, NEVER))
                self.stopping = min(moment, self.stopping)

    def _group_attempts(self) -> None:
        nodes, activations = self.setting.nodes, self.activations
        succeeded, self._is_smooth = Fate.SUCCEEDED, True
        for attempt in self.history.attempts:
            name = attempt.node
            if name not in activations:
                activations[name] = Activation(nodes[name], attempt)
            elif self._is_retry(activations[name], attempt):
                activations[name].add(attempt)
            else:
                self.repeats.append(attempt)
            if attempt.fate is not succeeded or attempt.cancelled < NEVER:
                self._is_smooth = False
        for activation in () if self._is_smooth else activations.values():
            if activation.failed and activation.node.required:
                self.first_failure = min(self.first_failure, activation.last.ended)

    def _is_retry(self, activation: Activation, attempt: Attempt) -> bool:
        if "retries" not in self.setting.features:
            return False
        if activation.last.ended < attempt.started:
            return activation.last.fate is not Fate.SUCCEEDED
        # The previous attempt is still running, so only an early timeout makes this a retry.
        return activation.node.timeout_ms is not None and self.history.by_clock(attempt.started)

    def _read_decision(self) -> None:
        """The first final release or the return, whichever came first."""
        result, releases = self.history.result, self.history.releases and self.history.openings()
        if releases and (result is None or releases[0].moment < result.moment):
            self.decided, self.decision = releases[0].moment, Decision.RELEASED
            self.state = releases[0].state
        elif result is not None:
            self.decided, self.decision, self.state, self.cause, _ = result

    @property
    def schedule(self) -> Schedule:
        return self._setup._replace(moves=tuple(self.history.moves))

    def settled(self, node: str) -> int:
        """When the node's last attempt ended, or it was skipped."""
        activation = self.activations.get(node)
        return self.skipped.get(node, NEVER) if activation is None else activation.last.ended

    def started(self, node: str) -> int:
        activation = self.activations.get(node)
        return NEVER if activation is None else activation.started

    def cleared(self, nodes: Iterable[str]) -> int:
        """When all had settled in a way that lets the run go on."""
        known, skipped = self.activations, self.skipped
        return max(
            (known[n].cleared if n in known else skipped.get(n, NEVER) for n in nodes), default=0
        )

    def completed(self) -> int:
        return self.cleared(node.id for node in self.setting.waited_for)

    def went_past(self, node: Node) -> int:
        """When the run first did something that has to wait for this node."""
        plan = self.setting.plan
        later = (e for e in self.activations.values() if plan.leads_to(node, e.node))
        released = self.decided if self.released and node.wait else NEVER
        return min([released, *(each.started for each in later if each.node is not node)])

    def passed_over(self, node: Node) -> bool:
        """Whether the node was due to run, and the run went on without it."""
        due = node.id not in self.skipped and node.id not in self.activations
        return due and self.cleared(node.depends_on) < self.went_past(node) < NEVER

    def endings(self, before: int) -> Endings:
        ended = (each for each in self.activations.values() if each.last.ended < before)
        return endings_of(ended, (name for name, moment in self.skipped.items() if moment < before))

    def order(self) -> list[str]:
        """The nodes whose steps answered, first to last."""
        answered = [each for each in self.history.attempts if each.answered < self.decided]
        return [each.node for each in sorted(answered, key=attrgetter("answered"))]

    def blurred(self) -> bool:
        """Whether the executor may have decided before it noticed all that was delivered."""
        history = self.history
        if self.stops or self.restarted or max(map(len, history.moves), default=0) > 1:
            return True
        if self._is_smooth and not history.hurried:
            return False
        expiries = []
        for each in history.attempts:
            if each.cancelled < each.answered < NEVER and each.fate is not Fate.TIMED_OUT:
                return True
            if each.fate is Fate.TIMED_OUT:
                if not history.same_instant(each.cancelled, each.ended):
                    return True
                expiries.append(history.instant[each.ended])
        # It may have made up its mind, and then slept before it acted.
        slept = history.hurried and any(
            map(history.by_clock, (self.decided, *(each.cancelled for each in history.attempts)))
        )
        return slept or len(set(expiries)) < len(expiries)

    def inputs_count_until(self) -> int:
        """Once a run is stopping, what it gives to a step no longer matters."""
        return NEVER if self.released else min(self.stopping, self.decided)

    def is_certain(self, moment: int) -> bool:
        """Whether the executor had surely noticed it, before it had any reason to stop."""
        return self.history.well_after(min(self.stopping, self.decided), moment)

    def facts(self) -> Hashable:
        """All that an `Outcome` depends on. Runs with equal facts share their data checks."""
        decided, until = self.decided, self.inputs_count_until()
        calls = [
            (
                each.node,
                each.number,
                each.started < until and each.inputs,
                each.fate,
                each.started < decided,
                each.ended < decided,
                each.answered < decided,
            )
            for each in self.history.attempts
        ]
        further: Hashable = None
        if self.accounts or self.stops or self.history.signals:
            certain = (
                e.node.id for e in self.activations.values() if self.is_certain(e.last.ended)
            )
            signals = ((each.kind, each.data.get("node")) for each in self.history.signals)
            further = self.accounts, frozenset(self.stops), frozenset(certain), frozenset(signals)
        return frozenset(calls), self.decision, self.state, self.cause, self.blurred(), further
