"""Checks a user's own graph, pipeline or case, and says all that is wrong with it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from joincheck.documents import Document, as_data, read_document
from joincheck.errors import InputError, suggestion
from joincheck.files import StrPath
from joincheck.validating.findings import Finding, Kind, Validation
from joincheck.validating.graphs import graph_findings
from joincheck.validating.pipelines import pipeline_findings
from joincheck_reference import Graph, Profile
from joincheck_reference.admission.shape import MAX_NODES
from joincheck_reference.values import Json


def validate(
    source: StrPath | Mapping[str, Json] | Graph, *, profile: str = Profile.FAIL_CLOSED
) -> Validation:
    """Check a file, or the same data built in Python. Raises `InputError` if it cannot be read."""
    if profile not in tuple(Profile):
        raise InputError(f"the profile {profile!r} is unknown.{suggestion(profile, Profile)}")
    file: Path | None = None
    document: Document | None = None
    if isinstance(source, str | PathLike):
        file = Path(source)
        document = read_document(file)
        if _kind_of(document.data) is Kind.PIPELINE:
            document = document.without_merges()
    name = str(file or "graph")
    plain = source.to_json() if isinstance(source, Graph) else source
    data = document.data if document else as_data(plain, name)
    kind = _kind_of(data)
    found = sorted(_findings(kind, data, Profile(profile), name), key=_by_place)
    if document:
        found = [replace(e, file=file, **document.position(e.place)._asdict()) for e in found]
    return Validation(file, kind, tuple(found))


def _kind_of(data: Json) -> Kind:
    if not isinstance(data, dict) or "nodes" in data:
        return Kind.GRAPH
    return Kind.CASE if "graph" in data else Kind.PIPELINE if "steps" in data else Kind.GRAPH


def _findings(kind: Kind, data: Json, profile: Profile, name: str) -> Iterable[Finding]:
    if kind is Kind.CASE:
        from joincheck.validating.cases import case_findings  # only a case needs the whole harness

        return case_findings(data)
    key = "steps" if kind is Kind.PIPELINE else "nodes"
    if isinstance(data, dict) and isinstance(data.get(key), list) and len(data[key]) > MAX_NODES:
        raise InputError(f"{name}: more than {MAX_NODES:,} {key} are too many to check")
    return (pipeline_findings if kind is Kind.PIPELINE else graph_findings)(data, profile)


def _by_place(finding: Finding) -> tuple[object, ...]:
    """Not by line, so that the order is the same however the graph was written."""
    return [(isinstance(key, str), key) for key in finding.place], finding.code, finding.message
