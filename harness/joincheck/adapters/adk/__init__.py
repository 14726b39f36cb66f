"""The graph `Workflow` of Google's Agent Development Kit.

Surface: the state of the session, as the session service holds it after the run.

Left out:

- `any_join`: separate edges fire their target once each.
- `handlers`: no route is taken on an error.
- `status`: a session stores events, and no status of the run.
- `max_parallel` with `map` or `subgraphs`: each workflow and each parallel worker has a limit of
  its own, and none covers the run.
"""

import asyncio
import logging
from inspect import signature
from itertools import count
from typing import Any

from google.adk.agents.run_config import RunConfig, StreamingMode  # type: ignore[attr-defined]
from google.adk.apps import App, ResumabilityConfig
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService, Session
from google.adk.sessions.base_session_service import GetSessionConfig
from google.adk.workflow import NodeTimeoutError
from google.genai.types import Content, FunctionResponse, Part

from joincheck import StepFailed, World
from joincheck.adapters.adk import maps
from joincheck.adapters.adk.building import NAME, build
from joincheck.adapters.adk.sessions import DurableSessions, reloaded
from joincheck.adapters.adk.state import ABSENT, decode, encode
from joincheck.adapters.adk.steps import WORLD
from joincheck.adapters.asking import Questions
from joincheck.adapters.journal import Journal
from joincheck.adapters.stream_gates import is_streamed
from joincheck.adapters.wiring import State, identifier

USER = "user"
CAN_ABORT = "abort_signal" in signature(Runner.run_async).parameters

logging.getLogger("google_adk").setLevel(logging.CRITICAL)  # it logs each failed step


class Adk:
    package = "google-adk"
    slow = True
    features = {"max_parallel", "projection", "retries", "timeouts"}
    features |= {"deadline", "joins", "loops", "restart"} | ({"cancel"} if CAN_ABORT else set())
    features |= {"map", "overlap", "pause", "reload", "reuse", "streaming", "subgraphs"}
    forms = {
        "map": maps.FORMS,
        "subgraphs": ["nested", "dynamic"],
        "streaming": ["partial", "stored"],
        "pause": ["rerun", "child", "resumable-rerun", "resumable-child"],
        "reuse": ["new-session", "same-session"],
    }
    apart = [{"max_parallel", "map"}, {"max_parallel", "subgraphs"}]

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph = graph
        self.runner = _runner(graph, InMemorySessionService())
        self.session_ids = map(str, count())
        self.finished: _Conversation | None = None

    async def run(self, request: State, world: World) -> dict[str, Any]:
        WORLD.set(world)
        if self.graph["durable"]:
            self.runner.session_service = DurableSessions(Journal(world))
        if self.finished and self.graph["forms"]["reuse"] == "same-session":
            conversation = self.finished
            # A session keeps its state by design, so the caller replaces all of it.
            state = encode(dict.fromkeys(self.graph["state_keys"], ABSENT) | request)
            opening = {"new_message": _go(), "state_delta": state}
        else:
            conversation = _Conversation(self.graph, self.runner, next(self.session_ids))
            opening = await conversation.open(request)
        try:
            result = {"decision": await conversation.hold(opening, world)}
        except StepFailed as error:
            result = {"decision": "blocked", "cause": error.node}
        except NodeTimeoutError as error:
            result = {"decision": "blocked", **self._cause(error)}
        self.finished = conversation
        stored = await conversation.session(GetSessionConfig(num_recent_events=1))
        return {**result, "state": decode(stored.state)}

    def _cause(self, error: NodeTimeoutError) -> dict[str, str]:
        """The error names neither an item of a map, nor any step if the deadline has passed."""
        steps = {identifier(node["id"]): node for node in self.graph["nodes"] if not node["map"]}
        return {"cause": steps[error.node_name]["id"]} if error.node_name in steps else {}


class _Conversation:
    """The caller's side of one session."""

    def __init__(self, graph: dict[str, Any], runner: Runner, session_id: str) -> None:
        self.graph, self.runner = graph, runner
        self.ids: dict[str, Any] = {"user_id": USER, "session_id": session_id}

    async def open(self, request: State) -> dict[str, Any]:
        """Returns the arguments that start the run, or take it up after a crash."""
        sessions = self.runner.session_service
        session = await sessions.create_session(app_name=NAME, state=encode(request), **self.ids)
        if session.events:
            return {"invocation_id": session.events[0].invocation_id}
        return {"new_message": _go()}

    async def hold(self, opening: dict[str, Any], world: World) -> str:
        """Run, and answer until nothing more is asked. Returns the decision."""
        abort = asyncio.Event()
        world.on_cancel(abort.set)
        options: dict[str, Any] = self.ids | ({"abort_signal": abort} if CAN_ABORT else {})
        if is_streamed(self.graph):
            options["run_config"] = RunConfig(streaming_mode=StreamingMode.SSE)
        questions, turn = Questions[str](world), opening
        pending: dict[str, str] = {}
        while True:
            aborted = False
            async for event in self.runner.run_async(**turn, **options):
                aborted |= event.error_code == "INVOCATION_ABORTED"  # it returns normally
                if chunk := (event.custom_metadata or {}).get("chunk"):
                    world.emit(chunk["node"], chunk["writes"])
                for call in event.get_function_calls():
                    assert call.id and call.args
                    pending[call.id] = call.args["message"]
            if aborted or not pending:
                return "cancelled" if aborted else "released"
            answers = await questions.answers(pending)
            pending = {key: name for key, name in pending.items() if key not in answers}
            turn = {"new_message": _responses(answers)}
            if self.graph["reload"]:
                self.runner = _runner(self.graph, await reloaded(await self.session()))

    async def session(self, config: GetSessionConfig | None = None) -> Session:
        sessions = self.runner.session_service
        stored = await sessions.get_session(app_name=NAME, config=config, **self.ids)
        assert stored is not None
        return stored


def _runner(graph: dict[str, Any], sessions: InMemorySessionService) -> Runner:
    asks = any(node["asks"] for node in graph["nodes"])
    resumable = graph["durable"] or (asks and graph["forms"]["pause"].startswith("resumable"))
    config = ResumabilityConfig(is_resumable=resumable)
    app = App(name=NAME, root_agent=build(graph), resumability_config=config)
    return Runner(app=app, session_service=sessions)


def _go() -> Content:
    return Content(role="user", parts=[Part(text="go")])


def _responses(answers: dict[str, Any]) -> Content:
    responses = (
        FunctionResponse(id=key, name="adk_request_input", response={"answer": answer})
        for key, answer in answers.items()
    )
    return Content(role="user", parts=[Part(function_response=each) for each in responses])
