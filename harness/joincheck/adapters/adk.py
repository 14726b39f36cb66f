"""The graph `Workflow` of Google's Agent Development Kit.

Surface: the state of the session, as the session service holds it after the run.
"""

import asyncio
import json
import logging
from contextvars import ContextVar
from functools import lru_cache
from inspect import Parameter, Signature
from typing import Any

from google.adk.agents.context import Context
from google.adk.apps import App, ResumabilityConfig
from google.adk.events import Event
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService, Session
from google.adk.workflow import (
    START,
    BaseNode,
    Edge,
    FunctionNode,
    JoinNode,
    NodeTimeoutError,
    RetryConfig,
    Workflow,
)
from google.genai.types import Content, Part

from joincheck import StepFailed, World
from joincheck.adapters.journal import Journal
from joincheck.adapters.wiring import (
    RELEASE,
    Cycle,
    State,
    Wiring,
    definition_of,
    identifier,
    original,
)

ABSENT = object()
NAME = "graph"
IDS: dict[str, Any] = {"user_id": "user", "session_id": "run"}
WORLD: ContextVar[World] = ContextVar("world")

logging.getLogger("google_adk").setLevel(logging.CRITICAL)  # it logs each failed step


class Adk:
    package = "google-adk"
    features = {"max_parallel", "projection", "retries", "timeouts"}
    features |= {"cancel", "deadline", "joins", "loops", "restart"}

    def __init__(self, graph: dict[str, Any]) -> None:
        workflow = _compile(definition_of(graph))
        self.app = App(
            name=NAME,
            root_agent=workflow.model_copy(update={"max_concurrency": graph["max_parallel"]}),
            resumability_config=ResumabilityConfig(is_resumable=graph["durable"]),
        )
        self.durable = graph["durable"]

    async def run(self, request: State, world: World) -> dict[str, Any]:
        WORLD.set(world)
        sessions = _DurableSessions(Journal(world)) if self.durable else InMemorySessionService()
        session = await sessions.create_session(app_name=NAME, state=_encode(request), **IDS)
        abort = asyncio.Event()
        world.on_cancel(abort.set)
        events = Runner(app=self.app, session_service=sessions).run_async(
            invocation_id=session.events[0].invocation_id if session.events else None,
            new_message=None if session.events else Content(parts=[Part(text="go")]),
            abort_signal=abort,
            **IDS,
        )
        try:
            codes = [event.error_code async for event in events]
        except StepFailed as error:
            result = {"decision": "blocked", "cause": error.node}
        except NodeTimeoutError as error:
            cause = {} if error.node_name == NAME else {"cause": original(error.node_name)}
            result = {"decision": "blocked", **cause}
        else:  # an aborted run returns normally, with an event
            result = {"decision": "cancelled" if "INVOCATION_ABORTED" in codes else "released"}
        stored = await sessions.get_session(app_name=NAME, **IDS)
        assert stored is not None
        return {**result, "state": _decode(stored.state)}


class _DurableSessions(InMemorySessionService):
    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self._journal = journal

    async def create_session(self, **arguments: Any) -> Session:
        session = await super().create_session(**arguments)
        for event in self._journal.recovered:
            await super().append_event(session, event)
        return session

    async def append_event(self, session: Session, event: Event) -> Event:
        self._journal.append(event)
        return await super().append_event(session, event)


@lru_cache(maxsize=1)
def _compile(definition: str) -> Workflow:
    graph = json.loads(definition)
    wiring = Wiring(graph)
    named: dict[str, BaseNode] = {
        **{name: _step(name, node, graph["state_keys"]) for name, node in wiring.steps.items()},
        **{cycle.router: _router(cycle) for cycle in wiring.cycles},
        **{cycle.exit: FunctionNode(func=_pass, name=cycle.exit) for cycle in wiring.cycles},
        RELEASE: FunctionNode(func=_release, name=RELEASE),
    }
    edges: list[Any] = []

    def connect(sources: list[BaseNode], target: BaseNode) -> None:
        if len(sources) > 1:
            join = JoinNode(name=f"join_{target.name}")
            edges.extend(Edge(from_node=each, to_node=join) for each in sources)
            sources = [join]
        edges.append(Edge(from_node=sources[0], to_node=target))

    # A step with `joins` gets its dependencies' outputs from a join of its own, since the wires
    # of a loop lead past them. The wires end at a gate, for which that join waits too.
    inlets = dict(named)
    for name, node in wiring.steps.items():
        if node["joins"] and node["depends_on"]:
            inlets[name] = FunctionNode(func=_pass, name=f"gate_{name}")
            connect(
                [inlets[name], *(named[identifier(n)] for n in node["depends_on"])], named[name]
            )
    for sources, target in wiring.wires:
        connect([named[each] for each in sources] or [START], inlets[target])
    for cycle in wiring.cycles:
        for target in (*cycle.entries, cycle.exit):
            route = target != cycle.exit
            edges.append(Edge(from_node=named[cycle.router], to_node=inlets[target], route=route))
    return Workflow(name=NAME, edges=edges, timeout=_seconds(graph["deadline_ms"]))


def _step(name: str, node: dict[str, Any], keys: list[str]) -> FunctionNode:
    reads = keys if node["reads"] is None else node["reads"]

    async def step(ctx: Context, node_input: Any, **parameters: Any) -> State:
        inputs = _decode(parameters)
        for key in (each for each in node["joins"] if each in reads):
            outputs = {each: node_input[identifier(each)] for each in node["depends_on"]}
            inputs[key] = {each: output[key] for each, output in outputs.items() if key in output}
        try:
            writes = await WORLD.get().call(node["id"], inputs)
        except StepFailed as error:
            ctx.state.update(_encode(error.writes))
            raise
        ctx.state.update(_encode(writes))
        return writes  # for a join, and so that a resumed run sees that the node has run

    # ADK fills each further parameter from the state key of the same name.
    step.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter("ctx", Parameter.KEYWORD_ONLY, annotation=Context),
            Parameter("node_input", Parameter.KEYWORD_ONLY),
            *(Parameter(identifier(key), Parameter.KEYWORD_ONLY, default=ABSENT) for key in reads),
        ]
    )
    return FunctionNode(
        func=step,
        name=name,
        retry_config=RetryConfig(max_attempts=node["retries"] + 1, jitter=0),
        timeout=_seconds(node["timeout_ms"]),
    )


def _router(cycle: Cycle) -> FunctionNode:
    async def route(ctx: Context) -> None:
        # ADK numbers the runs of each node, from 1.
        ctx.route = cycle.goes_on(int(ctx.run_id), _decode(ctx.state.to_dict()))

    return FunctionNode(func=route, name=cycle.router)


async def _pass() -> bool:
    return True  # a node without an output would leave no event to resume from


async def _release(ctx: Context) -> None:
    await WORLD.get().release(_decode(ctx.state.to_dict()), key=RELEASE)


def _seconds(milliseconds: int | None) -> float | None:
    return milliseconds and milliseconds / 1000


def _encode(state: State) -> State:
    return {identifier(key): value for key, value in state.items()}


def _decode(state: State) -> State:
    return {original(name): value for name, value in state.items() if value is not ABSENT}
