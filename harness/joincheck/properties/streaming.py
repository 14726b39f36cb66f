from dataclasses import replace

from joincheck.case import Case
from joincheck.judging.observe import Run
from joincheck.properties.base import DynamicProperty, Finding, Violation, show, unless
from joincheck.running.history import NEVER
from joincheck.setting import Setting
from joincheck_reference.model import CHECK, CHUNK
from joincheck_reference.values import same


class StreamGate(DynamicProperty):
    id = "stream-gate"
    rule = "a chunk goes out only after its node and every check have succeeded"
    reason = "Each chunk is a release, and a check that crashed has not passed."
    fix = "Buffer chunks until every check has returned, and drop the buffer if one raises."
    feature = "streaming"

    def on_timeline(self, run: Run) -> Finding:
        plan, result = run.setting.plan, run.history.result
        checks = [node.id for node in plan.order if node.stream == CHECK]
        for moment, _, chunk in (sent := run.history.noted("emit")):
            name = chunk["node"]
            if name not in plan.nodes or plan.nodes[name].stream != CHUNK:
                return Violation(f"{name} was streamed, and is not a chunk")
            for awaited in (each for each in (name, *checks) if run.cleared([each]) > moment):
                how = "had failed" if run.settled(awaited) < moment else "had not answered"
                # A worker limit that drops a node opens whatever waits for it.
                masks = unless("attempts", "release-gate") if run.workers else unless("attempts")
                return Violation(f"the chunk of {name} went out, and {awaited} {how}", masks)
            if result and moment > result.moment:
                return Violation(f"the chunk of {name} went out after the run had returned")
        return bool(checks and sent)


class StreamResult(DynamicProperty):
    id = "stream-result"
    rule = "each chunk goes out once and in order, and the run gives what it gives unstreamed"
    reason = "Streaming changes when the caller hears, not what."
    fix = (
        "Send a node's writes when its success is accepted, once, and drain the stream before "
        "the run returns."
    )
    feature = "streaming"
    follows = frozenset({"stream-gate"})
    twin_words = "streamed", "unstreamed"

    def disturbance(self, run: Run) -> str:
        return "when streamed"

    def twin(self, setting: Setting) -> Case:
        graph = setting.case.graph
        nodes = tuple(replace(node, stream=None) for node in graph.nodes)
        return replace(setting.case, graph=replace(graph, nodes=nodes))

    def on_timeline(self, run: Run) -> Finding:
        plan, sent = run.setting.plan, set()
        chunks = [node for node in plan.order if node.stream == CHUNK]
        for note in run.history.noted("emit"):
            name, writes = note.data["node"], note.data["writes"]
            if name in sent:
                return Violation(f"the chunk of {name} went out twice", unless("dependency-order"))
            sent.add(name)
            for each in chunks:
                if each.id not in sent and plan.leads_to(each, plan.nodes[name]):
                    return Violation(f"the chunk of {name} went out before that of {each.id}")
            if not same(writes, written := dict(run.activations[name].last.answer.writes)):
                message = f"the chunk of {name} was {show(writes)}, and it wrote {show(written)}"
                return Violation(message, unless("final-state", "atomic-commit", "isolation"))
        if not (run.released and run.history.result and run.completed() < NEVER):
            return False
        for node in (each for each in chunks if each.id not in sent):
            limited = unless("release-gate") if run.workers else unless()
            return Violation(
                f"the run was released, and the chunk of {node.id} never went out", limited
            )
        return bool(chunks)
