"""Before anything is measured: each step passes alone, and each control is free of interference."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from joincheck.candidate import Candidate, with_candidate
from joincheck.documents.shape import MAX_ERRORS_SHOWN
from joincheck.errors import InputError
from joincheck.experiments.live import LiveSetting
from joincheck.experiments.model import Corpus, Design, Workflow
from joincheck.experiments.trials import Trial
from joincheck.judging.observe import Run
from joincheck_reference import Plan, ReferenceExecutor, states
from joincheck_reference.values import freeze, same, thaw

_TRIAL = Trial(0, "", 0)  # the reference's result does not depend on it
LONGEST_STATE = 200


def screen(corpora: Iterable[Corpus]) -> None:
    def objections(reference: Candidate) -> Iterator[str]:
        for workflow in (each for corpus in corpora for each in corpus.workflows):
            found = list(_fails_alone(workflow, reference))
            yield from found or (_interferes(workflow, reference) if workflow.is_control else ())

    if found := with_candidate(
        ReferenceExecutor, lambda reference: list(islice(objections(reference), MAX_ERRORS_SHOWN))
    ):
        raise InputError("\n".join(found))


def _fails_alone(workflow: Workflow, reference: Candidate) -> Iterator[str]:
    plan = Plan(workflow.plain.graph)
    for name, (origin, check) in workflow.checks.items():
        setting = LiveSetting(_alone(workflow.plain, plan, name), reference)
        run = setting.run(_TRIAL)
        reason = _stop(setting, run)
        if run.state and not reason and (objection := check.objection(thaw(run.state))):
            reason = f"{objection}, in {run.state.decode():.{LONGEST_STATE}}"
        if reason:
            yield f"{origin}: step {name!r} of {workflow.name!r} does not pass alone: {reason}"


def _alone(design: Design, plan: Plan, step: str) -> Design:
    """The step and what it depends on. Postconditions are about the whole, so they go."""
    nodes = tuple(plan.up_to([step]))
    return replace(design, graph=replace(design.graph, nodes=nodes, postconditions=()))


def _stop(setting: LiveSetting, run: Run) -> str | None:
    """Why the run did not go as written."""
    for each in setting.failures(run):
        return each.failure
    return None if run.released else run.history.crash or f"the run ends in {run.decision}"


def _interferes(workflow: Workflow, reference: Candidate) -> Iterator[str]:
    for reason in islice(_interference(workflow, reference), 1):
        yield f"{workflow.origin}: {workflow.name!r} is not a control: {reason}"


def _interference(workflow: Workflow, reference: Candidate) -> Iterator[str]:
    setting = LiveSetting(workflow.plain, reference)
    plan, request = setting.plan, workflow.plain.request
    for pair in setting.overlaps:
        yield f"{pair.outer.id!r} and {pair.inner.id!r} both write {pair.inner_path!r}"
    run = setting.run(_TRIAL)
    if reason := _stop(setting, run) or workflow.objection(thaw(run.state or b"{}")):
        yield f"when its steps run together, {reason}"
    endings = run.endings(run.decided)
    for node in plan.order:
        for other in (each for each in plan.order if plan.unordered(node, each)):
            before = plan.up_to([other.id, *node.depends_on])
            inputs = states.inputs(node, states.state_after(plan, request, endings, before))
            output = setting.output(node.id, freeze(inputs))
            if output.failure or not same(output.writes, endings.succeeded[node.id]):
                yield f"what {node.id!r} does depends on whether it sees the writes of {other.id!r}"
