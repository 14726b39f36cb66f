"""All that is wrong with a graph, in every layer at once."""

from collections.abc import Iterator

from joincheck.fairness import are_siblings
from joincheck.validating.admission import Admission
from joincheck.validating.findings import Finding, Severity
from joincheck.validating.fixes import Fixer
from joincheck.validating.ordering import Ordering
from joincheck.validating.overlaps import Conflict, conflicts, stale_reads
from joincheck.validating.places import place_named, place_of_entry
from joincheck.validating.salvage import Salvage
from joincheck.validating.shape import GAVE_UP, MAX_FLAWS, flaws_in
from joincheck_reference import Profile
from joincheck_reference.admission import Layer
from joincheck_reference.schemas import GRAPH_SCHEMA, embedded_schema_errors
from joincheck_reference.values import Json


def graph_findings(data: Json, profile: Profile) -> Iterator[Finding]:
    flaws = flaws_in(data, GRAPH_SCHEMA)
    yield from (flaw.finding(data) for flaw in flaws)
    if len(flaws) == MAX_FLAWS:
        yield GAVE_UP
        return
    salvage = Salvage.of(data, flaws)
    for message in embedded_schema_errors(salvage.graph.to_json()):
        yield Finding(Layer.SHAPE, "bad-schema", message, place_named(data, message))
    if not salvage.graph.nodes:
        return
    admission, ordering = Admission(salvage, data), Ordering(salvage)
    flawed = {(flaw.code, flaw.place) for flaw in flaws}
    for problem in (*admission.problems, *ordering.problems):
        yield from (e for e in admission.findings(problem) if (e.code, e.place) not in flawed)
    yield from admission.ambiguous_writes()
    yield from _stale_reads(ordering, admission)
    yield from _conflicts(ordering, admission, profile)


def _stale_reads(ordering: Ordering, admission: Admission) -> Iterator[Finding]:
    for stale in stale_reads(ordering):
        name = stale.reader.step
        place = place_of_entry(admission.data, admission.place(name, "reads"), stale.path)
        message = (
            f"node {name!r} reads {stale.path!r}, "
            f"which {stale.describe_writers()} may change before or after it"
        )
        yield Finding(Layer.TOPOLOGY, "stale-read", message, place, (name,))


def _conflicts(ordering: Ordering, admission: Admission, profile: Profile) -> Iterator[Finding]:
    fixer = Fixer(admission.salvage, ordering)
    for conflict in conflicts(ordering):
        last = conflict.writers[-1]
        path = conflict.path_of(last)
        field = "writes" if path in last.writes else "deletes"
        place = place_of_entry(admission.data, admission.place(last.step, field), path)
        message = f"{conflict.describe()}, in no fixed order"
        about = Layer.TOPOLOGY, conflict.code
        if profile is Profile.DECLARATION_ORDER:
            message += _winner(conflict, ordering.plan.graph.branches)
            yield Finding(*about, message, place, conflict.names, Severity.NOTE, conflict.path)
            continue
        fixes = fixer.fixes(conflict)
        if not fixes:
            message += ". Let them write different paths"
            message += ", or fix the other conflicts to see more ways." if fixes is None else "."
        yield Finding(*about, message, place, conflict.names, path=conflict.path, fixes=fixes or ())


def _winner(conflict: Conflict, has_branches: bool) -> str:
    released = [node for node in conflict.writers if node.wait]
    if not released:
        return ". None wins: detached nodes' writes are never released."
    winner = released[-1]
    if len(released) == 1:
        return f". {winner.step!r} wins: detached nodes' writes are never released."
    if has_branches or all(are_siblings(node, winner) for node in released):
        return f". {winner.step!r} wins, as it is merged last."
    return (
        f". {winner.step!r} wins in canonical order. They are not siblings, so an executor that "
        "merges branch by branch may differ: `branches: true` gives its winner."
    )
