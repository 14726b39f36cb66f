"""Adds the reports of a job's shards up to the report that one run would have given."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from joincheck import verdicts
from joincheck.diffing import REPORT_SCHEMA
from joincheck.documents import read_document
from joincheck.documents.limits import MAX_REPORT_BYTES
from joincheck.documents.shape import check_shape
from joincheck.errors import InputError
from joincheck.files import StrPath
from joincheck.identity import Identity
from joincheck.keeping import Keeper
from joincheck.properties import PROPERTIES
from joincheck.report import REPORT_VERSION, Report
from joincheck.setting import Promises
from joincheck.splitting.job import require_same
from joincheck.splitting.shards import tally_of
from joincheck.tally import Tally
from joincheck_reference import Profile
from joincheck_reference.values import Json

MOST_NAMED = 10


def merge(
    files: Iterable[StrPath],
    *,
    save_to: StrPath | None = None,
    baseline: StrPath | None = None,
    update_baseline: bool = False,
) -> Report:
    """The arguments are those of `joincheck merge`. Each shard must be there, once."""
    keeper = Keeper(save_to, baseline, update_baseline)
    shards = _whole_set(files)
    tally = Tally()
    for source, each in shards:
        try:
            tally.add(tally_of(each, source))
        except ValueError as error:  # a name that no decision or event has
            raise InputError(f"{source}: shard.sightings: {error}") from None
    terms = shards[0][1]["shard"]["terms"]
    promises = Promises(
        frozenset(terms["features"]), Profile(terms["profile"]), terms["shared state"]
    )
    executor = Identity(
        tuple(terms["executor"]), terms["executor version"], terms["transport"], promises
    )
    wanted = verdicts.subjects(promises.profile, terms["only"])
    for name, cause in tally.root_causes().items():
        if PROPERTIES[name] in wanted and not cause.witnesses:
            raise InputError(f"a shard names a failure of {name}, and has lost its case")
    found = verdicts.counterexamples(tally, wanted)
    report = replace(
        verdicts.report(executor, terms["seed"], tally, wanted, found),
        planned=terms["cases"],
        out_of_time=any(each["out_of_time"] for _, each in shards),
        interrupted=any(each["interrupted"] for _, each in shards),
    )
    return keeper.keep(report, terms["only"])


def _whole_set(files: Iterable[StrPath]) -> list[tuple[str, Json]]:
    given = [(str(each), _read(Path(each))) for each in files]
    if not given:
        raise InputError("name the report of each shard")
    by_number: dict[int, tuple[str, Json]] = {}
    first, count = given[0][0], given[0][1]["shard"]["of"]
    for source, report in given:
        require_same(_terms(given[0][1]), _terms(report), source, first)
        number = report["shard"]["number"]
        if number in by_number:
            raise InputError(f"{by_number[number][0]} and {source} are both shard {number}/{count}")
        if number > count:
            raise InputError(f"{source}: shard.number: there is no shard {number}/{count}")
        by_number[number] = source, report
    if missing := [f"{n}/{count}" for n in range(1, count + 1) if n not in by_number]:
        listed = ", ".join(missing[:MOST_NAMED]) + ", …" * (len(missing) > MOST_NAMED)
        raise InputError(f"a verdict needs every shard, and these are missing: {listed}")
    return [by_number[number] for number in sorted(by_number)]


def _terms(report: Json) -> Json:
    return {"the number of shards": report["shard"]["of"]} | report["shard"]["terms"]


def _read(path: Path) -> Json:
    data = read_document(path, MAX_REPORT_BYTES).data
    if not isinstance(data, dict) or not data.get("shard"):
        raise InputError(f"{path}: this is not the JSON report of `joincheck run --shard I/N`")
    check_shape(data, REPORT_SCHEMA, REPORT_VERSION, str(path))
    return data
