"""A share of a job, and what its report keeps so that `merge` needs no executor."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, Self

from joincheck.casefile import parse_case
from joincheck.errors import InputError
from joincheck.evidence import Counterexample, RunSummary
from joincheck.report import MishapRecord
from joincheck.sightings import Sighting, Witness
from joincheck.splitting.job import Terms
from joincheck.tally import Tally
from joincheck.timeline import Event, Kind
from joincheck_reference import Decision
from joincheck_reference.values import Json


class Shard(NamedTuple):
    number: int
    of: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(f"a shard is I/N, with I from 1 to N, such as 1/4, not {text!r}")
        return cls(int(match[1]), int(match[2]))

    def share(self, total: int) -> range:
        """Every Nth case, so that each shard has its share of the slow ones."""
        return range(self.number - 1, total, self.of)


def part_of(shard: Shard, terms: Terms, tally: Tally, contenders: Collection[Sighting]) -> Json:
    """Any other sighting can at most make a verdict inconclusive, so its case is left out."""
    sightings = (
        e if e in contenders else e._replace(witnesses=()) for e in tally.sightings.values()
    )
    return shard._asdict() | {
        "terms": terms,
        "exercised": dict(sorted(tally.exercised.items())),
        "exhausted": dict(sorted(tally.exhausted.items())),
        "stopped_states": sorted(tally.stopped_states),
        "doubted": sorted(tally.doubted),
        "mishaps": [{"message": e.message, "case": e.saved.to_json()} for e in tally.mishaps],
        "sightings": list(map(_sighting_json, sightings)),
    }


def tally_of(report: Json, source: str) -> Tally:
    part = report["shard"]
    sightings = (_sighting(each, source) for each in part["sightings"])
    return Tally(
        report["cases"],
        report["runs"],
        report["unjudged_runs"],
        Counter(part["exercised"]),
        Counter(part["exhausted"]),
        set(part["stopped_states"]),
        set(part["doubted"]),
        [MishapRecord(e["message"], parse_case(e["case"], source)) for e in part["mishaps"]],
        {(each.property, each.unless): each for each in sightings},
    )


def _sighting_json(sighting: Sighting) -> Json:
    witnesses = [
        {
            "unless": sorted(unless),
            "case": found.saved.to_json(),
            "deterministic": found.deterministic,
            "runs": [
                e.to_json() | {"timeline": [*map(_event_json, e.timeline)]} for e in found.runs
            ],
        }
        for unless, found in sighting.witnesses
    ]
    name, unless, borrowed, rank, *_ = sighting
    plain = {"property": name, "unless": sorted(unless), "borrowed": borrowed, "rank": list(rank)}
    return plain | {"witnesses": witnesses}


def _sighting(data: Json, source: str) -> Sighting:
    def witness(each: Json) -> Witness:
        saved = parse_case(each["case"], source)
        runs = tuple(map(_run, each["runs"]))
        found = Counterexample(saved.about or "", saved, runs, each["deterministic"])
        return Witness(frozenset(each["unless"]), found)

    unless, witnesses = frozenset(data["unless"]), tuple(map(witness, data["witnesses"]))
    return Sighting(data["property"], unless, data["borrowed"], tuple(data["rank"]), witnesses)


def _run(data: Json) -> RunSummary:
    decision = data["decision"] and Decision(data["decision"])
    timeline = tuple(map(_event, data["timeline"]))
    return RunSummary(data["order"], decision, data["state"], data["cause"], timeline)


def _event_json(event: Event) -> Json:
    return [*event[:-1], event.data and event.data.decode()]


def _event(data: Json) -> Event:
    moment, instant, ms, kind, subject, attempt, detail, frozen = data
    return Event(
        moment, instant, ms, Kind(kind), subject, attempt, detail, frozen and frozen.encode()
    )
