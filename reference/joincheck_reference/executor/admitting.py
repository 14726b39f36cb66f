"""Layered admission: a refusal lists its errors."""

from ..admission import Problem, problems, shape
from ..interpreter import Decision
from ..model import Graph
from ..values import Json
from .core import CoreExecutor


class Admitting(CoreExecutor):
    def refusal(self) -> Json:
        errors = self.shape_errors()
        if not errors:
            self.graph = Graph.from_complete_json(self.document)
            errors = self.graph_errors()
        if errors:
            return {"decision": Decision.INVALID, "errors": [each.to_json() for each in errors]}
        return None

    def shape_errors(self) -> list[Problem]:
        return shape.problems(self.document) if "schema" in self.features else []

    def graph_errors(self) -> list[Problem]:
        return list(problems(self.graph))
