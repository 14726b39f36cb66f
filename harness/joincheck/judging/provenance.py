"""Which writes can account for a value that was seen.

Values may be equal or overwritten, so this is told by trying every subset of the writes to a
place. A write is blamed only if no subset without it gives what was seen.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby

from joincheck.case import Act
from joincheck.judging.activations import FAILURES
from joincheck.judging.observe import Run
from joincheck.running.history import Attempt
from joincheck_reference import Node
from joincheck_reference.bitsets import members
from joincheck_reference.paths import ABSENT, PathIndex, read
from joincheck_reference.reducers import REDUCERS
from joincheck_reference.states import effect, merge
from joincheck_reference.values import Json, State, Writes, freeze, same

MAX_WRITES = 6
"""A place with more writes than this is left to the smaller cases."""


@dataclass(eq=False, slots=True)
class Write:
    node: Node
    attempt: Attempt
    path: str
    value: Json
    from_failure: bool


def _changes(node: Node, attempt: Attempt) -> Writes:
    answer = attempt.answer
    return effect(node, answer.writes) if answer.act is Act.SUCCEED else answer.writes


class Provenance:
    def __init__(self, run: Run) -> None:
        setting = run.setting
        self._graph, self._request = setting.case.graph, setting.case.request
        self._contested = PathIndex(
            enumerate({e.outer_path for e in setting.plan.conflicts.clashes})
        )
        answered = [each for each in run.history.attempts if each.answered < run.decided]
        answered.sort(key=lambda each: setting.plan.position[each.node])
        self.writes = [
            Write(setting.nodes[each.node], each, path, value, each.fate in FAILURES)
            for each in answered
            for path, value in _changes(setting.nodes[each.node], each).items()
        ]
        self._options: dict[str, list[tuple[tuple[Write, ...], Json]]] = {}

    @cached_property
    def _index(self) -> PathIndex:
        return PathIndex(enumerate(each.path for each in self.writes))

    @cached_property
    def _by_node(self) -> dict[str, list[Write]]:
        groups = groupby(self.writes, lambda each: each.node.id)
        return {name: list(writes) for name, writes in groups}

    def near(self, path: str) -> list[Write]:
        """The writes that overlap it."""
        return [self.writes[each] for each in members(self._index.overlapping(path))]

    def of(self, node: Node) -> list[Write]:
        return self._by_node.get(node.id, [])

    def explanations(self, state: State, path: str) -> list[tuple[Write, ...]]:
        if path not in self._options:
            self._options[path] = list(self._possible_values(path))
        seen = self._comparable(path, read(state, path))
        return [writes for writes, value in self._options[path] if same(value, seen)]

    def culprit(self, state: State, path: str, suspect: Callable[[Write], bool]) -> Write | None:
        """A suspect write, if every explanation of what `state` holds at `path` needs one."""
        found = [next(filter(suspect, each), None) for each in self.explanations(state, path)]
        return found[0] if found and all(found) else None

    def any_culprit(self, state: State, suspect: Callable[[Write], bool]) -> Write | None:
        found = (self.culprit(state, each.path, suspect) for each in filter(suspect, self.writes))
        return next(filter(None, found), None)

    def is_in(self, state: State, write: Write) -> bool:
        return self.culprit(state, write.path, lambda each: each is write) is not None

    def is_missing(self, state: State, write: Write) -> bool:
        explanations = self.explanations(state, write.path)
        return bool(explanations) and not any(write in each for each in explanations)

    def _possible_values(self, path: str) -> Iterator[tuple[tuple[Write, ...], Json]]:
        writes = self.near(path)
        if len(writes) > MAX_WRITES:
            return
        contested = self._contested.overlapping(path)
        for size in range(len(writes) + 1):
            for subset in combinations(writes, size):
                for order in [subset, subset[::-1]] if contested and size > 1 else [subset]:
                    results = ({w.path: w.value} for w in order)
                    value = read(merge(self._graph, self._request, results), path)
                    yield subset, self._comparable(path, value)

    def _comparable(self, path: str, value: Json) -> Json:
        """Order within a reducer's list, and identity against absence, say nothing of origin."""
        if (reducer := self._graph.reducers.get(path)) is None:
            return value
        if value is ABSENT or value in REDUCERS[reducer].blanks:
            return ABSENT
        return sorted(value, key=freeze) if isinstance(value, list) else value
