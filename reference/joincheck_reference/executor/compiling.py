"""A graph is run many times in a row, so what follows from it alone is worked out once."""

from functools import cached_property, lru_cache

import orjson

from ..admission import Problem, problems, shape
from ..model import Graph
from ..plan import Plan
from ..values import Json


class Compiled:
    def __init__(self, document: bytes) -> None:
        self.document = orjson.loads(document)

    @cached_property
    def shape_errors(self) -> list[Problem]:
        return shape.problems(self.document)

    @cached_property
    def graph(self) -> Graph:
        return Graph.from_complete_json(self.document)

    @cached_property
    def graph_errors(self) -> list[Problem]:
        return list(problems(self.graph))

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.graph)


_latest = lru_cache(maxsize=1)(Compiled)


def compiled(document: Json) -> Compiled:
    return _latest(orjson.dumps(document))
