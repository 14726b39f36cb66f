"""LangGraph's `StateGraph`.

Surface: a stopped run's state is the channel values of its last checkpoint. `get_state` would
also show the pending writes of siblings that happened to finish first.

To cancel is to drain the run and cancel its task. A drain alone lets the superstep finish.

Separate edges into a node run it at every arrival, and nothing runs it at the first alone, so
`any_join` is not declared. Nor is `status`: only LangGraph's server stores one.
"""

import asyncio
import json
from functools import lru_cache
from itertools import count
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langsmith import tracing_context

from joincheck import StepFailed, World
from joincheck.adapters.cancelling import cancellable
from joincheck.adapters.journal import Journal
from joincheck.adapters.langgraph.building import Unwired, compiled
from joincheck.adapters.langgraph.installed import MISSING_FEATURES, GraphDrained, NodeTimeoutError
from joincheck.adapters.langgraph.maps import ITEMS
from joincheck.adapters.langgraph.saver import DurableSaver
from joincheck.adapters.langgraph.thread import Thread
from joincheck.adapters.wiring import State, definition_of, original


class LangGraph:
    package = "langgraph"
    slow = True
    features = {"max_parallel", "projection", "reducers", "retries", "timeouts"}
    features |= {"cancel", "loops", "restart", "unwired"}
    features |= {"handlers", "map", "overlap", "pause", "reload", "reuse", "streaming", "subgraphs"}
    features -= MISSING_FEATURES
    forms = {
        "graph": ["edges", "deferred"],
        "map": ["edge", "command"],
        "pause": ["by-id", "bare-answer", "from-snapshot", "saved-on-exit"],
        "streaming": ["custom", "updates"],
        "subgraphs": ["node", "call", "parent-command"],
    }

    def __init__(self, graph: dict[str, Any]) -> None:
        self.graph, self.threads = graph, count()
        try:
            self.engine = _cached(definition_of(graph)).copy({"checkpointer": InMemorySaver()})
        except Unwired:
            self.engine = None

    async def run(self, request: State, world: World) -> dict[str, Any]:
        if self.engine is None:
            return {"decision": "invalid"}
        engine, saved = self.engine, list[Any]()
        if self.graph["durable"]:
            journal = Journal(world)
            engine = engine.copy({"checkpointer": DurableSaver(journal.recovered, journal.append)})
        elif self.graph["reload"]:
            engine = engine.copy({"checkpointer": DurableSaver(saved, saved.append)})

        def reloaded() -> Any:
            return compiled(self.graph).copy({"checkpointer": DurableSaver(saved, saved.append)})

        thread = Thread(self.graph, engine, str(next(self.threads)), world)
        try:
            with tracing_context(enabled=False):
                state = await cancellable(thread.finish(request, reloaded), world)
        except (asyncio.CancelledError, GraphDrained):
            result = {"decision": "cancelled"}
        except InvalidUpdateError:
            result = {"decision": "conflict"}
        except StepFailed as error:
            result = {"decision": "blocked", "cause": error.node}
        except NodeTimeoutError as error:
            result = {"decision": "blocked"}
            if not error.node.endswith(ITEMS):  # the error does not say which item it was
                result["cause"] = original(error.node)
        else:
            return {"decision": "released", "state": state}
        return {**result, "state": thread.committed()}


@lru_cache(maxsize=4)  # a case and its twins
def _cached(definition: str) -> Any:
    return compiled(json.loads(definition))
