from joincheck.judging.outcome import Outcome
from joincheck.judging.provenance import Write
from joincheck.properties.base import (
    TIMELINE_FAULTS,
    FeatureProperty,
    Finding,
    Violation,
    describe,
    unless,
)
from joincheck_reference import Decision, Profile
from joincheck_reference.branching import sections


class BranchSnapshot(FeatureProperty):
    id = "branch-snapshot"
    rule = "a branch works on the state at its fork, and sees nothing of the branches beside it"
    reason = "Branches compute on the state at their fork."
    fix = "Copy the state at the fork for each branch, and merge only at the join."
    feature = "branches"
    follows = TIMELINE_FAULTS

    def on_outcome(self, outcome: Outcome) -> Finding:
        for glimpse in outcome.glimpses:
            if glimpse.reader and glimpse.reader.wait:
                others = unless("isolation", "ordered-merge", "reducer-order", "atomic-commit")
                return Violation(describe(glimpse), others, vague=True)
        plan = outcome.plan
        readers = (plan.nodes[each.node] for each in outcome.observed_inputs)
        changers = plan.changers.everything
        return any(n.depends_on and n.reads is None and plan.beside(n, changers) for n in readers)


class BranchAbort(FeatureProperty):
    id = "branch-abort"
    rule = "the earliest-declared error aborts its fork before any branch is merged"
    reason = "Half a merge depends on who was faster."
    fix = "Await all branches and look for errors in declared order, before merging any of them."
    feature = "branches"
    follows = TIMELINE_FAULTS
    needs_idle_points = True
    needs_stopped_state = True

    def on_outcome(self, outcome: Outcome) -> Finding:
        plan, state = outcome.plan, outcome.state
        if outcome.decision not in (Decision.BLOCKED, Decision.HELD) or not outcome.failures:
            return False
        if outcome.profile is Profile.DECLARATION_ORDER and not outcome.run.stops:
            first = outcome.failures[0]
            for node in plan.order[: plan.position[first.id]]:
                if node.wait and not outcome.endings.has_settled(node.id):
                    earlier = f"the earlier-declared {node.id}"
                    return Violation(f"{first.id} ended the run before {earlier} could fail")
        if state is None:
            return False
        failed = outcome.failures[-1]
        [fork] = (each for each in sections(plan.order, plan.unordered) if failed in each)

        def is_of_the_fork(write: Write) -> bool:
            return not write.from_failure and write.node in fork

        if found := outcome.provenance.any_culprit(state, is_of_the_fork):
            message = f"{failed.id} failed, and {found.path} of {found.node.id} was merged"
            return Violation(message, unless("group-commit"))
        return any(map(is_of_the_fork, outcome.provenance.writes))
