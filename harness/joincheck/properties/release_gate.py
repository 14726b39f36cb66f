from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation
from joincheck.running.history import NEVER, Fate


class ReleaseGate(Property):
    id = "release-gate"
    rule = "release comes after every waited-for node settles, and never after a required one fails"
    reason = "A check that ends after release protected nothing."
    fix = (
        "Release from one place, after awaiting every waited-for node and looking at how each "
        "ended."
    )
    follows = frozenset({"attempts"})

    def on_timeline(self, run: Run) -> Finding:
        if not run.released:
            return False
        succeeded = Fate.SUCCEEDED
        for node in run.setting.waited_for:
            activation = run.activations.get(node.id)
            if activation is not None and activation.last.ended < run.decided:
                fate = activation.last.fate
                if fate is succeeded or (fate is not Fate.CANCELLED and not node.required):
                    continue
                return Violation(f"the run was released although {node.id} ended as {fate.value}")
            if run.skipped.get(node.id, NEVER) < run.decided:
                continue
            if activation is None:
                return Violation(f"the run was released, and {node.id} never ran")
            return Violation(f"the run was released before {node.id} had settled")
        return True
