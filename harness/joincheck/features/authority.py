from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from joincheck.case import Case, Event
from joincheck.features.base import FurtherFeature, Picks
from joincheck_reference import Graph

EVENTS = (Event.REVOKE, Event.REPUBLISH, Event.REVOKE_FIRST)


class Authority(FurtherFeature):
    name = "authority"
    per_graph = ((EVENTS[:1], EVENTS[:1], EVENTS[1:2], EVENTS[:2], EVENTS[2:]),)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        return replace(graph, policy="p1")

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        return replace(case, events=case.events + picks[0]) if case.graph.policy else case

    def scripted_in(self, case: Case) -> bool:
        return any(each in case.events for each in EVENTS)

    def objections(self, case: Case) -> Iterable[str]:
        if case.graph.policy is None:
            yield "the policy changes, and the graph pins none"
