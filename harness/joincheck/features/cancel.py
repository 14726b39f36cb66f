from collections.abc import Mapping
from dataclasses import replace

from joincheck.case import Case, Event
from joincheck.features.base import FurtherFeature, Picks


class Cancel(FurtherFeature):
    name = "cancel"

    def script(self, case: Case, picks: Picks, node_picks: Mapping[str, Picks]) -> Case:
        return replace(case, events=(*case.events, Event.CANCEL))

    def scripted_in(self, case: Case) -> bool:
        return Event.CANCEL in case.events
