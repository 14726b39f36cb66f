"""The builder, from wherever the installed release keeps it. It began under `beta`."""

from importlib import import_module
from typing import Any

import pydantic_graph

_PACKAGE = "pydantic_graph" if hasattr(pydantic_graph, "GraphBuilder") else "pydantic_graph.beta"
_joins = import_module(f"{_PACKAGE}.join")

GraphBuilder: Any = import_module(_PACKAGE).GraphBuilder
ReduceFirstValue: Any = _joins.ReduceFirstValue
reduce_list_append: Any = _joins.reduce_list_append
reduce_null: Any = _joins.reduce_null
