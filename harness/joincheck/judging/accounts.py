"""What an executor may truthfully say of each node in its receipt."""

from joincheck.files import schema_document
from joincheck.judging.activations import FAILURES
from joincheck.judging.outcome import Outcome
from joincheck.running.history import Fate
from joincheck_reference import Decision, Node
from joincheck_reference.interpreter import Reason
from joincheck_reference.schemas import Schema
from joincheck_reference.states import Endings
from joincheck_reference.values import Json

ACCOUNTS_SCHEMA = Schema(schema_document("receipt"))
UNSTARTED = frozenset({"skipped", "not_started"})


def is_well_formed(outcome: Outcome) -> bool:
    return ACCOUNTS_SCHEMA.accepts(outcome.accounts)


def entries(outcome: Outcome) -> dict[str, Json]:
    """The receipt's entry for each node of the plan that it names."""
    given = {(each["id"], each["lap"]): each for each in outcome.accounts["receipt"]["steps"]}
    return {n.id: given[n.step, n.lap] for n in outcome.plan.order if (n.step, n.lap) in given}


def truthful(outcome: Outcome, node: Node) -> set[str]:
    """The dispositions that agree with what the harness saw."""
    run = outcome.run
    activation = run.activations.get(node.id)
    if activation is None:
        if node.id not in run.skipped:
            return {"not_started"} if node.wired else {"not_started", "failed"}
        return {"skipped"} if outcome.released and node.wait and node.lap == 1 else set(UNSTARTED)
    last, words = activation.last, set()
    if last.ended < run.decided or not node.wait:
        words |= {"succeeded"} if last.fate is Fate.SUCCEEDED else set()
        # A retry that is refused, or dropped with a detached node, may be written off as a failure.
        given_up = activation.failed or not node.wait or run.stops.keys() - {Reason.CANCELLED}
        words |= {"failed"} if last.fate in FAILURES and given_up else set()
    if outcome.released and node.wait:
        return words
    # What ends once a run is stopping, or while its executor is down, may have been written off.
    noticed = run.is_certain(last.ended) and outcome.decision is not Decision.CONFLICT
    settled = last.fate is Fate.SUCCEEDED or (last.fate is Fate.FAILED and activation.failed)
    if not (noticed and settled and node.wait) or run.restarted:
        words.add("cancelled")
    if activation.started > run.decided or run.restarted or not node.wait:
        words.add("not_started")
    return words


def misstatement(outcome: Outcome) -> str | None:
    given = entries(outcome)
    for node in outcome.plan.order:
        right = truthful(outcome, node)
        said = given[node.id]["disposition"] if node.id in given else None
        if said not in right and not (said is None and node.lap > 1 and right & UNSTARTED):
            truth = " or ".join(sorted(right))
            return f"gives {node.id} as {said or 'nothing'}, and should say {truth}"
    return None


def claimed_endings(outcome: Outcome) -> Endings:
    """For a receipt with no `misstatement`."""
    said = {name: entry["disposition"] for name, entry in entries(outcome).items()}
    known = outcome.run.activations
    return Endings(
        {name: known[name].last.answer.writes for name in said if said[name] == "succeeded"},
        {name for name in said if said[name] == "failed"},
        {name for name in said if said[name] == "skipped"},
    )
