"""What differs between the releases of LangGraph from 0.6 on."""

import inspect
from typing import Any

from langgraph import errors, runtime
from langgraph.graph import StateGraph


class _NeverRaised(Exception):
    """Stands for an error that the installed release does not have."""


_NODE_OPTIONS = inspect.signature(StateGraph.add_node).parameters
_LATER = {"timeouts": "timeout", "handlers": "error_handler"}

MISSING_FEATURES = {feature for feature, option in _LATER.items() if option not in _NODE_OPTIONS}

GraphDrained: Any = getattr(errors, "GraphDrained", _NeverRaised)
NodeTimeoutError: Any = getattr(errors, "NodeTimeoutError", _NeverRaised)
RunControl: Any = getattr(runtime, "RunControl", None)
