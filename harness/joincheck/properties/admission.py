from joincheck.judging.observe import Run
from joincheck.judging.outcome import Outcome
from joincheck.properties.base import Finding, Property, Violation
from joincheck_reference import Decision


class Admission(Property):
    id = "admission"
    rule = "an invalid graph is refused before any step, and a valid one is not"
    reason = "Half a run of a bad graph has side effects too."
    fix = (
        "Check ids, dependencies, cycles and reads over the whole graph before the first step "
        "starts, and return `invalid`."
    )
    needs = frozenset({"admission", "schema", "registry"})

    def on_invalid_graph(self, run: Run) -> Finding:
        history, problem = run.history, run.setting.problems[0].message
        if history.attempts:
            return Violation(f"{history.attempts[0].node} was started, although {problem}")
        if run.decision is not Decision.INVALID:
            result = run.decision or history.crash or "no decision"
            return Violation(f"{problem}, and instead of `invalid` the run gave: {result}")
        return True

    def on_outcome(self, outcome: Outcome) -> Finding:
        if outcome.decision is not Decision.INVALID or Decision.INVALID in outcome.allowed:
            return False
        graph = outcome.graph
        if (
            graph.postconditions or graph.groups or graph.reducer_schemas
        ) and outcome.run.activations:
            return False  # a postcondition was misjudged, which is a wrong final state
        unless = frozenset({"release-gate"} if outcome.graph.postconditions else ())
        return Violation("a valid graph was refused as invalid", unless)
