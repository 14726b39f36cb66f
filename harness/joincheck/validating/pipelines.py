"""Pipelines of agentic-qe: what its loader refuses, and the steps that clash in `results`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from glob import escape

from joincheck.documents import Place
from joincheck.files import schema_document
from joincheck.validating.admission import Admission
from joincheck.validating.findings import Finding, Fix, Severity, listed
from joincheck.validating.fixes import dependency_fix
from joincheck.validating.ordering import Ordering
from joincheck.validating.overlaps import Conflict, StaleRead, conflicts, stale_reads
from joincheck.validating.places import spelled, value_at
from joincheck.validating.salvage import Salvage
from joincheck.validating.shape import GAVE_UP, MAX_FLAWS, Flaw, flaws_in
from joincheck_reference import Node, Profile
from joincheck_reference.admission import Layer
from joincheck_reference.schemas import Schema
from joincheck_reference.values import Json

PIPELINE_SCHEMA = Schema(schema_document("agentic-qe"))

_PLACEHOLDER = re.compile(r"\$\{[^}]+\}")
_LOADERS_RULES = ("duplicate-id", "missing-dependency", "cycle")
_FIELDS = {"id": "id", "dependsOn": "depends_on"}
_DOT_IN_A_KEY = "\N{ONE DOT LEADER}"
"""`results[id]` is one key even if the id has dots, and no path can name it then."""


def pipeline_findings(data: Json, profile: Profile) -> Iterator[Finding]:
    flaws = flaws_in(data, PIPELINE_SCHEMA)
    yield from (_shape_finding(flaw, data) for flaw in flaws)
    if len(flaws) == MAX_FLAWS:
        yield GAVE_UP
    elif isinstance(data["steps"], list):
        yield from _Pipeline(data["steps"], flaws).findings(profile)


def _shape_finding(flaw: Flaw, data: Json) -> Finding:
    finding, value, key = flaw.finding(data), value_at(data, flaw.place), flaw.place[-1]
    if flaw.code == "unknown-field":
        holder = spelled(flaw.place[:-1])
        message = f"{holder}: agentic-qe ignores the field {key!r}."
        message += " It does not merge." if key == "<<" else ""
        message += f" Did you mean {flaw.meant!r}?" if flaw.meant else ""
        return replace(finding, message=message, severity=Severity.NOTE)
    if isinstance(value, str) and _PLACEHOLDER.search(value):
        return _unchecked(finding, f"{spelled(flaw.place)}: {value!r}")
    if flaw.place[::2] == ("steps", "continueOnFailure") and len(flaw.place) == 3:
        message = f"{finding.message.rstrip('.')}. agentic-qe takes it for false."
        return replace(finding, message=message, severity=Severity.NOTE)
    return finding


def _unchecked(finding: Finding, what: str) -> Finding:
    message = f"{what} depends on a variable, and is not checked"
    return replace(finding, code="unchecked", message=message, severity=Severity.NOTE)


class _Pipeline:
    def __init__(self, steps: list[Json], flaws: list[Flaw]) -> None:
        self.steps = [step if isinstance(step, dict) else {} for step in steps]
        graph = {"nodes": list(map(_as_node, self.steps))}
        losses = (
            flaw._replace(place=("nodes", flaw.place[1], _FIELDS[field], *flaw.place[3:]))
            for flaw in flaws
            if flaw.place[0] == "steps"
            and len(flaw.place) > 1
            and (field := str((*flaw.place, "id")[2])) in _FIELDS
        )
        self.salvage = Salvage.of(graph, losses)
        self.admission = Admission(self.salvage, graph)
        self.ordering = Ordering(self.salvage)

    def findings(self, profile: Profile) -> Iterator[Finding]:
        for problem in self.admission.problems:
            if problem.code in _LOADERS_RULES:
                yield from map(self._in_its_terms, self.admission.findings(problem))
        yield from map(self._stale_read, stale_reads(self.ordering))
        yield from (self._conflict(each, profile) for each in conflicts(self.ordering))

    def _in_its_terms(self, finding: Finding) -> Finding:
        _, index, field, *rest = finding.place
        place = ("steps", index, "id" if field == "id" else "dependsOn", *rest)
        message = re.sub(r"^node|(?<= on a )node|(?<= first as )node", "step", finding.message)
        finding = replace(finding, place=place, message=message)
        if finding.code == "missing-dependency" and self._may_resolve(int(index)):
            return _unchecked(finding, spelled(place))
        return finding

    def _may_resolve(self, index: int) -> bool:
        known = self.admission.indexes
        patterns = [
            "*".join(map(escape, _PLACEHOLDER.split(name))) for name in known if "${" in name
        ]
        return all(
            name in known
            or _PLACEHOLDER.search(name)
            or any(fnmatchcase(name, p) for p in patterns)
            for name in self.salvage.graph.nodes[index].depends_on
        )

    def _stale_read(self, stale: StaleRead) -> Finding:
        reader = stale.reader
        if _is_root(reader) and any(map(_is_root, stale.writers)):
            today = "Steps without dependsOn run in parallel, so the result may not be there yet."
        else:
            position = self.ordering.plan.position
            is_earlier = position[stale.writers[0].id] < position[reader.id]
            turn = "after" if is_earlier else "before"
            today = f"agentic-qe happens to run it {turn} {stale.writers[0].id!r}."
        message = (
            f"step {reader.id!r} reads {stale.path!r}, but does not depend on "
            f"{stale.describe_writers()}, whose output goes there. {today}"
        )
        place = self._place(reader, stale.path, _reads)
        return Finding(Layer.TOPOLOGY, "stale-read", message, place, (reader.id,))

    def _conflict(self, conflict: Conflict, profile: Profile) -> Finding:
        last, roots = conflict.writers[-1], list(filter(_is_root, conflict.writers))
        message = f"{conflict.describe()}, and dependsOn does not order them. "
        is_race = len(roots) > 1 and any(conflict.path in node.writes for node in roots)
        if is_race:
            racing = listed([node.id for node in roots])
            message += f"{racing} run in parallel, so timing decides between them."
        else:
            message += f"agentic-qe happens to run {last.id!r} last of them, so it wins."
        place = self._place(last, conflict.path_of(last), _writes)
        finding = Finding(
            Layer.TOPOLOGY, conflict.code, message, place, conflict.names, path=conflict.path
        )
        if profile is Profile.DECLARATION_ORDER and not is_race:
            return replace(finding, severity=Severity.NOTE)
        return replace(finding, fixes=(self._dependency(conflict),))

    def _dependency(self, conflict: Conflict) -> Fix:
        """The format has neither joins nor reducers, and no rule that a dependency could break."""
        fix = dependency_fix(conflict, self.ordering.plan, "dependsOn")
        first = {name for node in fix.additions["nodes"] for name in node["depends_on"]}
        if optional := [n.id for n in conflict.writers if n.id in first and not n.required]:
            caveat = f"a step never runs after {listed(optional)} fails, despite continueOnFailure"
            return replace(fix, text=f"{fix.text} ({caveat})")
        return fix

    def _place(self, node: Node, path: str, paths_of: Callable[[Json], dict[str, Place]]) -> Place:
        [index] = self.admission.indexes[node.id]
        return ("steps", index, *paths_of(self.steps[index])[path])


def _is_root(node: Node) -> bool:
    return not node.depends_on


def _as_node(step: Json) -> Json:
    return {new: step[old] for old, new in _FIELDS.items() if old in step} | {
        "reads": list(_reads(step)),
        "writes": list(_writes(step)),
        "required": step.get("continueOnFailure") is not True,
    }


def _writes(step: Json) -> dict[str, Place]:
    """Paths in the context, each with the place in the step that names it."""
    found = {f"results.{path}": place for path, place in _mapped(step, "outputMapping").items()}
    if isinstance(name := step.get("id"), str):
        found.setdefault(f"results.{name.replace('.', _DOT_IN_A_KEY)}", ("id",))
    return found


def _reads(step: Json) -> dict[str, Place]:
    places = (("condition", "path"), ("skipCondition", "path"))
    tested = {path: place for place in places if isinstance(path := value_at(step, place), str)}
    return _mapped(step, "inputMapping") | tested


def _mapped(step: Json, field: str) -> dict[str, Place]:
    entries = step[field].items() if isinstance(step.get(field), dict) else ()
    return {path: (field, key) for key, path in entries if isinstance(path, str)}
