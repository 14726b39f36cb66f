"""Mistakes in telling which writes conflict."""

from joincheck_mutants.named.base import Mutant, set_conflicts
from joincheck_reference import Decision, Plan, Profile, interpreter
from joincheck_reference.overlaps import Overlap
from joincheck_reference.values import State


class _Overlooking(Mutant):
    def overlooks(self, pair: Overlap) -> bool:
        raise NotImplementedError

    def decide(self, state: State) -> Decision:
        realised = interpreter.realised_conflicts(self.plan, self.endings)
        set_conflicts(self.plan, (pair for pair in realised if not self.overlooks(pair)))
        return super().decide(state)


class NoSlotCheck(_Overlooking):
    breaks = "conflict-exact"

    def overlooks(self, pair: Overlap) -> bool:
        return pair.outer_path == pair.inner_path


class ChecksConflictsOnlyWithinADepth(_Overlooking):
    breaks = "conflict-exact"
    subtle = True

    def overlooks(self, pair: Overlap) -> bool:
        return self.plan.depth[pair.outer.id] != self.plan.depth[pair.inner.id]


class ComparesOnlyNeighbours(_Overlooking):
    breaks = "conflict-exact"
    subtle = True

    def overlooks(self, pair: Overlap) -> bool:
        return abs(self.plan.position[pair.outer.id] - self.plan.position[pair.inner.id]) > 1


class EqualValuesDoNotConflict(_Overlooking):
    breaks = "conflict-exact"
    subtle = True

    def overlooks(self, pair: Overlap) -> bool:
        return self.succeeded[pair.outer.id] == self.succeeded[pair.inner.id]


class NullIsNoWrite(_Overlooking):
    breaks = "conflict-exact"
    subtle = True

    def overlooks(self, pair: Overlap) -> bool:
        return self.succeeded[pair.outer.id].get(pair.inner_path, "") is None


class OptionalWritersDoNotConflict(_Overlooking):
    breaks = "conflict-exact"

    def overlooks(self, pair: Overlap) -> bool:
        return not (pair.outer.required and pair.inner.required)


class ComparesPathsAsStrings(_Overlooking):
    breaks = "conflict-nested"

    def overlooks(self, pair: Overlap) -> bool:
        return pair.outer_path != pair.inner_path


class SeesNestingInOneDirection(_Overlooking):
    breaks = "conflict-nested"
    subtle = True

    def overlooks(self, pair: Overlap) -> bool:
        return self.plan.position[pair.outer.id] > self.plan.position[pair.inner.id]


class LooksOnlyAtTheDirectParent(_Overlooking):
    breaks = "conflict-nested"
    subtle = True

    def overlooks(self, pair: Overlap) -> bool:
        return pair.inner_path.count(".") - pair.outer_path.count(".") > 1


class ReportsAConflictAfterCommittingIt(Mutant):
    breaks = "conflict-exact"

    def committed(self) -> State:
        return self.combine() if self.decide(self.combine()) == Decision.CONFLICT else self.request


class TakesATextPrefixForAConflict(Mutant):
    breaks = "final-state"
    subtle = True

    def make_plan(self) -> Plan:
        plan = super().make_plan()
        writes = [(node, path) for node in plan.order for path in node.writes]
        mistaken = [
            Overlap(*one, *other)
            for one in writes
            for other in writes
            if other[1].startswith(one[1])
            and one[1] != other[1]
            and plan.unordered(one[0], other[0])
        ]
        set_conflicts(plan, [*plan.conflicts, *mistaken])
        return plan


class EarlierDeclaredBranchWins(Mutant):
    breaks = "ordered-merge"
    profile = Profile.DECLARATION_ORDER

    def combine(self) -> State:
        for pair in interpreter.realised_conflicts(self.plan, self.endings):
            if pair.outer_path == pair.inner_path:
                kept = {pair.inner_path: self.succeeded[pair.outer.id][pair.outer_path]}
                self.succeeded[pair.inner.id] = {**self.succeeded[pair.inner.id], **kept}
        return super().combine()


class RefusesWhatItPromisedToMerge(Mutant):
    breaks = "ordered-merge"
    profile = Profile.DECLARATION_ORDER

    def decide(self, state: State) -> Decision:
        reason = interpreter.verdict(self.plan, Profile.FAIL_CLOSED, self.endings, state)
        return interpreter.DECISIONS[reason]
