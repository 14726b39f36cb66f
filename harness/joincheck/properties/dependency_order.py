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
        exercised = False
        for name, activation in run.activations.items():
            started = activation.started
            for dependency in activation.node.depends_on:
                before = run.activations.get(dependency)
                if run.settled(dependency) > started:
                    return Violation(f"{name} started before its dependency {dependency} settled")
                if before and before.last.fate is not Fate.SUCCEEDED and before.node.required:
                    fate = before.last.fate.value
                    return Violation(f"{name} started although {dependency} had ended as {fate}")
                exercised = True
        return exercised
