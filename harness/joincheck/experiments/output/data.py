"""Studies as JSON and CSV, for further analysis."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from joincheck.experiments.analysis import MEASURES, Comparison, Group, Summary
from joincheck.experiments.estimates import CONFIDENCE, Estimate
from joincheck.experiments.observations import Observation, Result
from joincheck.experiments.study import Site, Study
from joincheck.files import format_json
from joincheck.reports.text import printable
from joincheck_reference.values import Json

RESULTS_VERSION = 1
DIGITS = 6

_FORMULA_STARTS = ("=", "+", "-", "@")
_CORPUS = ("corpus", "kind")
_RATES = ("group", "interference", "faulted", "executor", "condition", "workflows", "unsupported")
_SITE = ("workflow", "control", "interference", "executor", "condition")
_RUNS = (*_SITE, "trial", "fault", "result", "latency_ms", "detail")
_BOUNDS = ("", "_low", "_high")


def json_text(studies: Sequence[Study]) -> str:
    corpora = list(map(_study, studies))
    return (
        format_json({"version": RESULTS_VERSION, "confidence": CONFIDENCE, "corpora": corpora})
        + "\n"
    )


def _study(study: Study) -> Json:
    corpus = study.corpus
    return {
        "name": corpus.name,
        "kind": corpus.kind,
        "caveat": corpus.kind.caveat,
        "about": corpus.about,
        "seed": study.seed,
        "trials": corpus.trials,
        "fault_trials": corpus.fault_trials,
        "conditions": corpus.conditions,
        "executors": {
            each.executor: {key: getattr(each, key) for key in ("version", "in_real_time", "error")}
            for each in study.measured
        },
        "groups": [
            _group(each)
            | {"size": each.size, "rates": list(map(_summary, each.summaries))}
            | {"comparisons": list(map(_comparison, each.comparisons))}
            for each in study.groups
        ],
        "workflows": list(map(_cell, study.sites())),
    }


def _group(group: Group) -> Json:
    name = "controls" if group.controls else "workflows"
    return {"group": name, "interference": group.interference, "faulted": group.faulted}


def _summary(summary: Summary) -> Json:
    sizes = {"workflows": summary.workflows, "unsupported": summary.unsupported}
    measures = {each: _estimate(summary.estimates.get(each)) for each in MEASURES}
    return summary.arm._asdict() | sizes | measures


def _comparison(each: Comparison) -> Json:
    arms = {"arm": each.arm._asdict(), "baseline": each.baseline._asdict()}
    p_values = {"p": _rounded(each.p), "p_adjusted": _rounded(each.p_adjusted)}
    return vars(each) | arms | {"difference": _estimate(each.difference)} | p_values


def _estimate(estimate: Estimate | None) -> Json:
    return estimate and {key: _rounded(value) for key, value in estimate._asdict().items()}


def _rounded(number: float | None) -> float | None:
    """The last digits differ between builds of scipy."""
    return number and float(f"{number:.{DIGITS}g}")


def _site(site: Site) -> Json:
    workflow = site.workflow
    return {
        "workflow": workflow.name,
        "control": workflow.is_control,
        "interference": workflow.interference,
        "executor": site.measurements.executor,
        "condition": site.condition,
    }


def _cell(site: Site) -> Json:
    cell = site.cell
    return _site(site) | {
        "changed": site.condition in site.workflow.changed,
        "unsupported": cell.unsupported,
        "without_fault": _counts(cell.stratum(faulted=False)),
        "with_fault": _counts(cell.stratum(faulted=True)),
        "details": Counter(each.detail for each in cell.observations if each.detail),
        "expression_errors": cell.expression_errors,
    }


def _counts(runs: Sequence[Observation]) -> Json:
    return {result: sum(run.result is result for run in runs) for result in Result}


def rates_csv(studies: Sequence[Study]) -> str:
    def rows(study: Study) -> Iterator[Json]:
        for group in study.groups:
            for row in map(_summary, group.summaries):
                for measure in MEASURES:
                    values = (row.pop(measure) or {}).values()
                    row |= zip((measure + each for each in _BOUNDS), values, strict=False)
                yield _group(group) | row

    columns = (*_RATES, *(measure + bound for measure in MEASURES for bound in _BOUNDS))
    return _csv(columns, ((study, row) for study in studies for row in rows(study)))


def runs_csv(studies: Sequence[Study]) -> str:
    def rows(site: Site) -> Iterator[Json]:
        if site.cell.unsupported:
            yield _site(site) | {"result": "unsupported", "detail": site.cell.unsupported}
        for trial, result, latency_ms, detail, _ in site.cell.observations:
            drawn = {"trial": trial.number, "fault": trial.fault}
            yield (
                _site(site) | drawn | {"result": result, "latency_ms": latency_ms, "detail": detail}
            )

    return _csv(_RUNS, ((s, row) for s in studies for site in s.sites() for row in rows(site)))


def _csv(columns: Sequence[str], rows: Iterable[tuple[Study, Json]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, (*_CORPUS, *columns, "caveat"))
    writer.writeheader()
    for study, row in rows:
        kind = study.corpus.kind
        whole = row | {"corpus": study.corpus.name, "kind": kind, "caveat": kind.caveat}
        writer.writerow({key: _inert(value) for key, value in whole.items()})
    return text.getvalue()


def _inert(value: Json) -> Json:
    """A spreadsheet shows text that starts with an apostrophe, and does not compute it."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
