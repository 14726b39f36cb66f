"""Counterexamples from earlier runs: finding them, and telling what has become of each."""

import re
from collections.abc import Iterator
from pathlib import Path

from joincheck.campaign import Campaign
from joincheck.casefile import CaseFile, load_case
from joincheck.errors import InputError
from joincheck.judging.judge import Judge
from joincheck.properties import PROPERTIES
from joincheck.report import Replay, Status
from joincheck.tally import Tally
from joincheck_reference import Graph

_SAVED_NAME = re.compile(r"(.+)-[0-9a-f]{8}\.json")


def _saved_in(folder: Path) -> list[Path]:
    """Not reports, and not the cases of lost runs, which would only hang again."""
    named = ((each, _SAVED_NAME.fullmatch(each.name)) for each in sorted(folder.glob("*.json")))
    return [path for path, match in named if match and match[1] in PROPERTIES]


def replay_saved(campaign: Campaign, folder: Path, graph: Graph | None) -> Iterator[Replay]:
    """A damaged file must not stop the run, and those of other executors are passed over."""
    for path in _saved_in(folder):
        try:
            saved = load_case(path)
        except InputError as error:
            yield broken(path, error)
        else:
            if judge := revisit(campaign, saved, graph):
                yield status_of(judge, saved, path)


def revisit(campaign: Campaign, saved: CaseFile, graph: Graph | None) -> Judge | None:
    """Run it if it suits the executor, and has the graph that the run keeps, if there is one."""
    if campaign.given_up or graph not in (None, saved.case.graph):
        return None
    try:
        planned = campaign.fitting(saved, "")
    except InputError:
        return None
    return campaign.judge(*planned, counted=False)


def broken(path: Path, error: InputError) -> Replay:
    why = str(error).partition("\n")[0].removeprefix(f"{path}:").strip()
    return Replay(path, None, Status.BROKEN, why_broken=why)


def status_of(judge: Judge, saved: CaseFile, file: Path | None) -> Replay:
    name, tally = saved.property, Tally.of(judge)
    if tally.sighting_of(name or ""):
        return Replay(file, name, Status.STILL_FAILING)
    others = tuple(tally.root_causes())
    if others and name is None:
        return Replay(file, name, Status.FAILS, others)
    if others and name not in judge.exercised:  # the other failure may be all that hides it
        return Replay(file, name, Status.STILL_FAILING, others)
    if judge.unjudged or not judge.runs:
        return Replay(
            file, name, Status.BROKEN, others, "a run was lost, or was not followed to its end"
        )
    if name is None:
        return Replay(file, name, Status.PASSES)
    if name in PROPERTIES and (why := tally.why_unsupported(PROPERTIES[name])):
        return Replay(file, name, Status.BROKEN, others, f"{name} is unsupported: {why}")
    return Replay(file, name, Status.FIXED, others)
