from dataclasses import replace

from joincheck.case import Case
from joincheck.judging.observe import Run
from joincheck.properties.base import DynamicProperty, Finding
from joincheck.setting import Setting


class SubgraphResult(DynamicProperty):
    id = "subgraph-result"
    rule = "a run with a subgraph keeps every other property, and gives what its inlined form gives"
    reason = "Grouping nodes must not change what they mean."
    fix = (
        "Pass on what a subgraph's nodes wrote, not the state that it ended with, and let its "
        "errors, limits and checkpoints be those of the graph around it."
    )
    feature = "subgraphs"
    twin_words = "with a subgraph", "inlined"

    def disturbance(self, run: Run) -> str:
        return "with a subgraph"

    def twin(self, setting: Setting) -> Case:
        return replace(setting.case, graph=replace(setting.case.graph, subgraphs=()))

    def on_timeline(self, run: Run) -> Finding:
        return run.released
