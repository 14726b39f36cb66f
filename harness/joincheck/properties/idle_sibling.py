from dataclasses import replace
from itertools import pairwise

from joincheck.case import Answer, Case
from joincheck.properties.base import Property
from joincheck.setting import Setting
from joincheck_reference import Node

_FITTING = {
    *("nested_paths", "projection", "reducers", "postconditions", "optional", "timeouts"),
    *("retries", "max_parallel", "deletes", "handlers", "pause"),
}
"""With any other feature, a further node may rightly change the run."""


class IdleSibling(Property):
    id = "idle-sibling"
    rule = "a chain gives the same when each node has a sibling that does nothing"
    reason = "A node that runs alone often takes a path of its own through the engine."
    fix = "Run a lone node through the same code as a group, or give its fast path the same checks."
    twin_words = "alone", "beside idle siblings"
    keeps_its_failures = True

    def twin(self, setting: Setting) -> Case | None:
        case, plan = setting.case, setting.plan
        if not setting.used <= _FITTING or not all(plan.leads_to(*e) for e in pairwise(plan.order)):
            return None
        nodes = (node for node in case.graph.nodes if not node.handler)
        idle = tuple(Node(f"{node.id} (idle sibling)", node.depends_on) for node in nodes)
        steps = {**case.steps, **{node.id: (Answer({}),) for node in idle}}
        return replace(case, graph=replace(case.graph, nodes=case.graph.nodes + idle), steps=steps)
