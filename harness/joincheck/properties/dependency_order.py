from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation
from joincheck.running.history import Fate


class DependencyOrder(Property):
    id = "dependency-order"
    rule = "a node is activated once, after its dependencies, and never below a failed required one"
    reason = "A step acts on what came before it."
    fix = (
        "Start a node from one place only, when the last of its dependencies has settled, and not "
        "if a required one failed."
    )
    follows = frozenset({"attempts"})

    def on_timeline(self, run: Run) -> Finding:
        if run.repeats:
            return Violation(f"{run.repeats[0].node} was activated a second time")
        exercised, activations, succeeded = False, run.activations, Fate.SUCCEEDED
        for name, activation in activations.items():
            for dependency in activation.node.depends_on:
                before = activations.get(dependency)
                if (before.last.ended if before else run.settled(dependency)) > activation.started:
                    return Violation(f"{name} started before its dependency {dependency} settled")
                if before and before.last.fate is not succeeded and before.node.required:
                    fate = before.last.fate.value
                    return Violation(f"{name} started although {dependency} had ended as {fate}")
                exercised = True
        return exercised
