"""Runs an experiment from end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from joincheck.comparing import named
from joincheck.effort import Progress
from joincheck.errors import JoincheckError
from joincheck.experiments.analysis import Group, analyse
from joincheck.experiments.measuring import measure
from joincheck.experiments.model import Corpus, Workflow
from joincheck.experiments.observations import Cell, Measurements, Result
from joincheck.experiments.screening import screen
from joincheck.splitting.processes import in_own_process
from joincheck.targets import Target, invocation


class Site(NamedTuple):
    """A cell, with what it is the cell of."""

    workflow: Workflow
    measurements: Measurements
    condition: str
    cell: Cell


@dataclass(frozen=True)
class Study:
    """The findings on one corpus. Nothing is ever computed across two."""

    corpus: Corpus
    path: str
    seed: int
    measured: list[Measurements]
    groups: list[Group]

    def sites(self) -> Iterator[Site]:
        for workflow in self.corpus.workflows:
            for each in self.measured:
                for condition in () if each.error else self.corpus.conditions:
                    yield Site(workflow, each, condition, each.cells[workflow.name, condition])


def run_studies(
    path: str,
    corpora: Sequence[Corpus],
    targets: Sequence[Target],
    seed: int,
    patience: float,
    progress: Progress,
) -> list[Study]:
    progress("checking that each step passes alone", 0, 1)
    screen(corpora)
    studies = []
    for corpus in corpora:
        executors, measured = named(targets or corpus.executors), []
        for done, (name, target) in enumerate(executors.items()):
            progress("running each executor", done, len(executors))
            try:
                measured.append(in_own_process(partial(measure, target, corpus, seed, patience)))
            except JoincheckError as error:
                measured.append(Measurements(name, invocation(target), error=str(error)))
        studies.append(Study(corpus, path, seed, measured, analyse(corpus, measured)))
    return studies


def exit_status(studies: Sequence[Study]) -> int:
    """A wrong result is what an experiment is there to count, so it is no failure."""
    sites = (site for study in studies for site in study.sites())
    results = {each.result for site in sites for each in site.cell.observations}
    if Result.BROKEN in results or any(each.error for study in studies for each in study.measured):
        return 2
    return 0 if results else 3
