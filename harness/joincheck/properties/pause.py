from dataclasses import replace

from joincheck.case import Case
from joincheck.judging.observe import Run
from joincheck.properties.base import DynamicProperty, Finding, Violation, show, unless
from joincheck.running.history import NEVER
from joincheck.running.tampering import is_marked
from joincheck.setting import Setting
from joincheck_reference import parts
from joincheck_reference.model import Kind
from joincheck_reference.paths import ABSENT
from joincheck_reference.pausing import ANSWERS
from joincheck_reference.values import freeze


def _was_resumed(run: Run) -> bool:
    return any(each.node.kind is Kind.QUESTION for each in run.activations.values())


class PauseAnswer(DynamicProperty):
    id = "pause-answer"
    rule = "each question is asked once, and each step receives its own answers, in order"
    reason = "An approval of one thing must not approve another."
    fix = (
        "Give each question an id of its own, from its node, item, lap and number. Match answers "
        "by that id, never by position, and keep those that have come."
    )
    feature = "pause"

    def on_timeline(self, run: Run) -> Finding:
        setting, endings, until = run.setting, run.endings(NEVER), run.inputs_count_until()
        for attempt in run.repeats:
            if setting.nodes[attempt.node].kind is Kind.QUESTION:
                message = f"the question {attempt.node} was asked again"
                return Violation(message, unless("dependency-order", "loop-bound"))
        exercised = False
        for name, activation in run.activations.items():
            node = activation.node
            if node.kind is Kind.QUESTION and node.index and name in run.skipped:
                message = f"{name} was asked, and the list has no such item"
                return Violation(message, unless("map-items", "dependency-order", "loop-bound"))
            for attempt in (e for e in activation.attempts if node.asks and e.started < until):
                given = attempt.extras.get(ANSWERS, ABSENT)
                if run.cleared(node.depends_on) > attempt.started:
                    return Violation(f"{name} went on with {show(given)}, before it was answered")
                own = parts.extra_inputs(setting.plan, setting.case.request, endings, node)[ANSWERS]
                if given != own and (given is ABSENT or not is_marked(freeze(given))):
                    return Violation(f"{name} got {show(given)}, not {show(own)}")
                exercised = True
        return exercised


class ReloadResult(DynamicProperty):
    id = "reload-result"
    rule = "resumed on a fresh instance, a run gives what it gives when resumed live"
    reason = "What is not in the checkpoint is lost."
    fix = "Put all of a run into its checkpoint: finished results, half-filled joins and counters."
    feature = "reload"
    twin_words = "reloaded", "resumed live"

    def disturbance(self, run: Run) -> str | None:
        return "after a reload" if _was_resumed(run) else None

    def twin(self, setting: Setting) -> Case:
        return replace(setting.case, graph=replace(setting.case.graph, reload=False))

    def on_timeline(self, run: Run) -> Finding:
        return run.released and _was_resumed(run)


class PauseResume(DynamicProperty):
    id = "pause-resume"
    rule = "a resumed run repeats nothing, loses nothing, and gives what it gives uninterrupted"
    reason = "A pause is a delay, and nothing more."
    fix = (
        "Before pausing, record the results of the siblings and what each join has received, and "
        "resume from that record."
    )
    feature = "pause"
    twin_words = "resumed", "uninterrupted"

    def disturbance(self, run: Run) -> str:
        return "with a pause"

    def twin(self, setting: Setting) -> Case | None:
        graph = setting.case.graph
        nodes = tuple(replace(node, asks=0) for node in graph.nodes)
        return None if graph.reload else replace(setting.case, graph=replace(graph, nodes=nodes))

    def on_timeline(self, run: Run) -> Finding:
        return run.released and _was_resumed(run)
