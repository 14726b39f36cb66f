"""For each workflow that went silently wrong: one wrong run, and a right one to set beside it."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

from joincheck.case import Case
from joincheck.evidence import RunSummary
from joincheck.experiments.observations import Observation, Result
from joincheck.experiments.study import Site, Study
from joincheck.timeline import Kind

_CONTRASTS = (Result.CORRECT, Result.REFUSED)


class Sample(NamedTuple):
    site: Site
    observation: Observation
    run: RunSummary

    @property
    def title(self) -> str:
        trial = self.observation.trial
        fault = f" with a fault in {trial.fault}" if trial.fault else ""
        site = self.site
        return f"{site.measurements.executor} under {site.condition}, trial {trial.number}{fault}"

    @property
    def case(self) -> Case:
        return replace(self.site.workflow.under(self.site.condition).case, steps={})


class Exhibit(NamedTuple):
    wrong: Sample
    contrast: Sample | None
    """A correct run or, for want of one, a refused run."""
    wrong_in: list[Site]
    command: str

    @property
    def case_of_both(self) -> Case:
        """With the steps of either run, since a condition may add some."""
        cases = [each.case for each in (self.wrong, self.contrast) if each]
        nodes = {node.id: node for case in cases for node in case.graph.nodes}
        return replace(cases[0], graph=replace(cases[0].graph, nodes=tuple(nodes.values())))


def exhibits(study: Study) -> Iterator[Exhibit]:
    for _, sites in groupby(study.sites(), lambda site: site.workflow.name):
        samples = [
            Sample(s, o, _without_receipt(o.summary))
            for s in sites
            for o in s.cell.observations
            if o.summary
        ]
        wrong = [each for each in samples if each.observation.result is Result.WRONG]
        others = [each for each in samples if each.observation.result in _CONTRASTS]
        if not wrong:
            continue
        pairs = ((one, other) for one in wrong for other in others if _are_paired(one, other))
        shown, contrast = min(pairs, key=lambda pair: _distance(*pair), default=(wrong[0], None))
        wrong_in = {(e.site.measurements.executor, e.site.condition): e.site for e in wrong}
        yield Exhibit(shown, contrast, list(wrong_in.values()), _command(study, shown, contrast))


def _without_receipt(run: RunSummary) -> RunSummary:
    """Two designs always differ in it, which explains nothing."""
    events = (e._replace(data=None) if e.kind is Kind.RETURN else e for e in run.timeline)
    return replace(run, timeline=tuple(events))


def _are_paired(one: Sample, other: Sample) -> bool:
    return one.observation.trial.fault == other.observation.trial.fault


def _distance(wrong: Sample, other: Sample) -> tuple[bool, ...]:
    """The less two runs differ in, the more their difference explains."""
    return (
        other.observation.result is not Result.CORRECT,
        wrong.observation.trial.fault is not None,
        other.site.measurements is not wrong.site.measurements,
        other.site.condition != wrong.site.condition,
        other.observation.trial != wrong.observation.trial,
    )


def _command(study: Study, wrong: Sample, contrast: Sample | None) -> str:
    executors = dict.fromkeys(e.site.measurements.invocation for e in (wrong, contrast) if e)
    options = {
        "--workflow": wrong.site.workflow.name,
        "--seed": str(study.seed),
        "--trials": str(study.corpus.trials),
        "--fault-trials": str(study.corpus.fault_trials),
    }
    return shlex.join(["joincheck", "experiment", study.path, *chain(*executors, *options.items())])
