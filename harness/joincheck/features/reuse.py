from collections.abc import Iterable, Mapping
from dataclasses import replace

from joincheck.calls import OTHER, START
from joincheck.case import OTHER_RUN, REUSES, Case, Event
from joincheck.features.base import Picks
from joincheck.features.dynamic import STATIC_ONLY, DynamicFeature, failing, parents_of_joins
from joincheck.generation.choices import chance
from joincheck_reference.unfolding import expanded


class Reuse(DynamicFeature):
    name = "reuse"
    excludes = STATIC_ONLY | {"restart", "cancel", "deadline"}
    per_graph = (chance(0.6), range(60))

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        fails, which = picks
        waited = {node.id for node in expanded(case.graph).nodes if node.wait}
        nodes = [node for node in case.graph.nodes if node.id in waited]
        joined = parents_of_joins(case.graph)  # a half-filled join is the likeliest leftover
        nodes = [node for node in nodes if node.id in joined and which < 30] or nodes
        case = failing(case, nodes[which % len(nodes)], OTHER_RUN) if fails and nodes else case
        for node in (each for each in nodes if each.retries and not fails):
            case = failing(case, node, OTHER_RUN, node.retries)  # a count of retries may leak
        return replace(case, events=(*case.events, Event.AFTER_ANOTHER_RUN))

    def scripted_in(self, case: Case) -> bool:
        return not REUSES.isdisjoint(case.events)

    def objections(self, case: Case) -> Iterable[str]:
        yield from super().objections(case)
        if REUSES.issubset(case.events):
            yield "events: the other run comes before this one or beside it, not both"
        for name in (each for each in case.steps if each.startswith((OTHER, START))):
            yield f"the id {name!r} is reserved for the other run"


class Overlap(DynamicFeature):
    name = "overlap"
    requires = "reuse"
    excludes = Reuse.excludes

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        return _swapped(case, Event.AFTER_ANOTHER_RUN, Event.BESIDE_ANOTHER_RUN)

    def scripted_in(self, case: Case) -> bool:
        return Event.BESIDE_ANOTHER_RUN in case.events

    def simplify(self, case: Case) -> Iterable[Case]:
        yield _swapped(case, Event.BESIDE_ANOTHER_RUN, Event.AFTER_ANOTHER_RUN)


def _swapped(case: Case, old: Event, new: Event) -> Case:
    return replace(case, events=tuple(new if each is old else each for each in case.events))
