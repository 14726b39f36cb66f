"""Layered admission: a refusal lists its errors."""

from ..admission import Problem
from ..interpreter import Decision
from ..values import Json
from .core import CoreExecutor


class Admitting(CoreExecutor):
    def refusal(self) -> Json:
        errors = self.shape_errors()
        if not errors:
            self.graph = self.compiled.graph
            errors = self.graph_errors()
        if errors:
            return {"decision": Decision.INVALID, "errors": [each.to_json() for each in errors]}
        return None

    def shape_errors(self) -> list[Problem]:
        return self.compiled.shape_errors if "schema" in self.features else []

    def graph_errors(self) -> list[Problem]:
        return self.compiled.graph_errors
