"""`states.view` for each node of a run, without folding all its ancestors again each time."""

from .bitsets import BitSet, highest
from .model import Node
from .paths import overlap, read, write
from .plan import Plan
from .states import Endings, effect, merge, with_offers
from .values import State, Writes

MAX_REMEMBERED = 128
"""Each state may be as large as the graph."""


class Views:
    """It remembers what it has folded, so ask for a node only once its ancestors have settled."""

    def __init__(self, plan: Plan, request: State, endings: Endings) -> None:
        self.plan, self.request, self.endings = plan, request, endings
        self._whole = _Folds(plan, request, endings, None)
        self._parts: dict[str, _Folds] = {}

    def of(self, node: Node) -> State:
        """As much of its view as it reads."""
        ancestors = self.plan.lineage[node.id] ^ 1 << self.plan.position[node.id]
        state = self._whole.after(ancestors) if node.reads is None else {}
        for path in node.reads or ():
            write(state, path, read(self._part(path).after(ancestors), path))
        return with_offers(self.plan, self.endings, node, state)

    def _part(self, path: str) -> "_Folds":
        if path not in self._parts:
            start: State = {}
            write(start, path, read(self.request, path))
            self._parts[path] = _Folds(self.plan, start, self.endings, path)
        return self._parts[path]


class _Folds:
    """What becomes of one path, or of the whole state, after various sets of nodes."""

    def __init__(self, plan: Plan, start: State, endings: Endings, path: str | None) -> None:
        self._plan, self._start, self._results, self._path = plan, start, endings.succeeded, path
        changers = plan.changers
        self._changers = changers.everything if path is None else changers.overlapping(path)
        self._recent: dict[BitSet, State] = {}

    def after(self, nodes: BitSet) -> State:
        """Folding is in canonical order, so it can go on from any earlier part of the nodes."""
        nodes = earlier = nodes & self._changers
        recent, later = self._recent, []
        while earlier and earlier not in recent:
            last = highest(earlier)
            later.append(self._effect(self._plan.order[last]))
            earlier ^= 1 << last
        state = recent[earlier] = recent.pop(earlier, self._start)
        if later:
            state = recent[nodes] = merge(self._plan.graph, state, reversed(later))
        while len(recent) > MAX_REMEMBERED:
            del recent[next(iter(recent))]
        return state

    def _effect(self, node: Node) -> Writes:
        changes = effect(node, self._results[node.id]) if node.id in self._results else {}
        if self._path is None:
            return changes
        return {path: value for path, value in changes.items() if overlap(path, self._path)}
