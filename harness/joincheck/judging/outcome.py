"""The data side of a decided run, beside what the interpreter expects of it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from math import inf
from typing import NamedTuple

from joincheck.judging.activations import FAILURES
from joincheck.judging.observe import Run
from joincheck.judging.provenance import Provenance
from joincheck.running.history import Fate
from joincheck.running.tampering import is_marked
from joincheck_reference import Decision, Node, Profile, interpreter, states
from joincheck_reference.model import Kind
from joincheck_reference.paths import ABSENT, PathIndex, read, write
from joincheck_reference.reducers import REDUCERS
from joincheck_reference.values import Json, State, freeze, same, thaw
from joincheck_reference.views import Views


class Divergence(NamedTuple):
    """A place where data differs from what the interpreter gives. Either side may be `ABSENT`."""

    path: str
    expected: Json
    actual: Json
    reader: Node | None
    """Whose inputs these are. `None` for the released state."""
    snapshot: State
    """The whole of what was seen."""


class Outcome:
    """Uses nothing of `run` but its `facts`, so that it can stand for every run that has them."""

    def __init__(self, run: Run) -> None:
        assert run.decision is not None
        self.run = run
        self.plan, self.profile = run.setting.plan, run.setting.profile
        self.graph, self.request = run.setting.case.graph, run.setting.case.request
        self.decision: Decision = run.decision
        self.released = run.released
        self.blurred = run.blurred()
        self.state: State | None = None if run.state is None else thaw(run.state)
        self.endings = run.endings(run.decided)
        self.failures = interpreter.required_failures(self.plan, self.endings)
        self.realised = interpreter.realised_conflicts(self.plan, self.endings)
        self.divergences: list[Divergence] = []
        self.glimpses: list[Divergence] = []
        """Where a step saw something else at a path that an unordered node writes. It may."""
        until = run.inputs_count_until()
        self.observed_inputs = [
            each
            for each in run.history.attempts
            if each.started < until and self.plan.nodes[each.node].kind is not Kind.QUESTION
        ]
        self._compare()

    @cached_property
    def allowed(self) -> set[Decision]:
        # It may have seen any one of the failures first.
        seen = map(interpreter.failure_reason, self.failures if self.blurred else ())
        stops = {*self.run.stops, *seen}
        return interpreter.allowed(self.plan, self.profile, self.request, self.endings, stops)

    @cached_property
    def accounts(self) -> Json:
        return thaw(self.run.accounts or b"{}")

    @cached_property
    def combined(self) -> State:
        return states.combined(self.plan, self.request, self.endings)

    @cached_property
    def provenance(self) -> Provenance:
        return Provenance(self.run)

    @cached_property
    def failed_with_writes(self) -> bool:
        failed = any(each.fate in FAILURES for each in self.run.history.attempts)
        return failed and any(write.from_failure for write in self.provenance.writes)

    @cached_property
    def tampered(self) -> str | None:
        """What a step's change to its own inputs has reached."""
        for attempt in self.observed_inputs:
            if is_marked(attempt.inputs):
                return f"attempt {attempt.number} of {attempt.node}"
        return "the state" if is_marked(self.run.state) else None

    @cached_property
    def how_nodes_ended(self) -> frozenset[tuple[str, int, Fate | None]]:
        """Equal for runs whose nodes end alike."""
        decided = self.run.decided
        return frozenset(
            (each.node, each.number, each.fate if each.ended < decided else None)
            for each in self.run.history.attempts
            if each.started < decided
        )

    def is_state_before(self, depth: int) -> bool:
        """Whether the state is exactly the work of all nodes above some depth, up to this one."""
        return self._depth_reached <= depth

    @cached_property
    def _depth_reached(self) -> float:
        if self.state is None:
            return inf
        layers: defaultdict[int, list[Node]] = defaultdict(list)
        for node in self.run.setting.waited_for:
            layers[self.plan.depth[node.id]].append(node)
        state = self.request
        for depth in range(max(self.plan.depth.values()) + 1):
            if same(self._with_blanks(state, self.state), self.state):
                return depth
            state = states.state_after(self.plan, state, self.endings, layers[depth])
        return inf

    def is_in_conflict(self, path: str) -> bool:
        """Whether it overlaps the place of a realised conflict."""
        return bool(self.realised and self._conflict_paths.overlapping(path))

    @cached_property
    def _conflict_paths(self) -> PathIndex:
        return PathIndex(enumerate({each.outer_path for each in self.realised.clashes}))

    def _compare(self) -> None:
        views = Views(self.plan, self.request, self.endings)
        for attempt in self.observed_inputs:
            node = self.plan.nodes[attempt.node]
            self._compare_inputs(node, states.inputs(node, views.of(node)), attempt.inputs)
        if self.released and self.state is not None and freeze(self.combined) != self.run.state:
            found = self._differences(self.combined, self.state, None)
            self.divergences += [each for each in found if not self._is_contested(each.path)]

    def _compare_inputs(self, node: Node, expected: State, received: bytes) -> None:
        if freeze(expected) == received:
            return
        actual = thaw(received)
        if node.reads is None:
            # Keys that the case does not use are the executor's own bookkeeping.
            actual = {
                key: actual[key] for key in sorted(self.run.setting.state_keys & actual.keys())
            }
        else:
            expected, actual = _nested(expected, node.reads), _nested(actual, node.reads)
        for each in self._differences(expected, actual, node):
            if not self._is_contested(each.path):
                seen_early = self.plan.rivals(node, each.path)
                (self.glimpses if seen_early else self.divergences).append(each)

    def _is_contested(self, path: str) -> bool:
        """A conflict that should have been refused leaves no right value at its paths."""
        return self.profile is Profile.FAIL_CLOSED and self.is_in_conflict(path)

    def _differences(
        self, expected: State, actual: State, reader: Node | None
    ) -> Iterator[Divergence]:
        for path, wanted, got in _walk(self._with_blanks(expected, actual), actual, ""):
            yield Divergence(path, wanted, got, reader, actual)

    def _with_blanks(self, expected: State, actual: State) -> State:
        """A reducer's path to which nothing was written may hold its identity."""
        expected = dict(expected)
        for path, name in self.graph.reducers.items():
            held = read(actual, path)
            if read(expected, path) is ABSENT and any(same(held, b) for b in REDUCERS[name].blanks):
                write(expected, path, held)
        return expected


def _walk(expected: State, actual: State, prefix: str) -> Iterator[tuple[str, Json, Json]]:
    for key in {**expected, **actual}:
        wanted, got = expected.get(key, ABSENT), actual.get(key, ABSENT)
        if isinstance(wanted, dict) and isinstance(got, dict):
            yield from _walk(wanted, got, f"{prefix}{key}.")
        elif not same(wanted, got):
            yield prefix + key, wanted, got


def _nested(inputs: State, reads: tuple[str, ...]) -> State:
    """`{path: value}` as the part of a state that it describes."""
    state: State = {}
    for path in sorted(reads):
        if path in inputs:
            write(state, path, inputs[path])
    return state
