"""Mistakes in the layers of admission, and in the errors that a refusal lists."""

from dataclasses import replace

from joincheck_mutants.named.base import FurtherMutant
from joincheck_reference import Graph
from joincheck_reference.admission import Layer, Problem, problems, shape
from joincheck_reference.values import Json


class _Shaping(FurtherMutant):
    features = {"schema", "admission", "max_parallel", "timeouts", "projection"}


class _Registering(FurtherMutant):
    features = {"registry", "schema", "projection", "nested_paths", "timeouts"}


class AllowsNineWorkers(_Shaping):
    breaks = "admission"
    subtle = True

    def shape_errors(self) -> list[Problem]:
        errors = super().shape_errors()
        return [] if len(errors) == 1 and self.compiled.document["max_parallel"] == 9 else errors


class RefusesAGraphOnItsLimit(_Shaping):
    breaks = "admission"
    subtle = True

    def shape_errors(self) -> list[Problem]:
        below = {name: limit - 1 for name, limit in shape.PREVIEW_LIMITS.items()}
        return super().shape_errors() or shape.problems(self.compiled.document | {"limits": below})


class IgnoresLargerLimits(_Shaping):
    breaks = "admission"

    def shape_errors(self) -> list[Problem]:
        return super().shape_errors() or shape.problems(self.compiled.document | {"limits": {}})


class IgnoresUnknownFields(_Shaping):
    breaks = "admission"

    def shape_errors(self) -> list[Problem]:
        return [each for each in super().shape_errors() if each.code != "unknown-field"]


class NeverReadsTheJoinField(_Shaping):
    breaks = "admission"

    def shape_errors(self) -> list[Problem]:
        return [each for each in super().shape_errors() if each.field != "join"]


class SlotsAreNeverExclusive(_Shaping):
    breaks = "admission"

    def graph_errors(self) -> list[Problem]:
        return list(problems(replace(self.graph, exclusive_slots=False)))


class AWellFormedToolIsEnough(_Registering):
    breaks = "admission"

    def graph_errors(self) -> list[Problem]:
        return [each for each in super().graph_errors() if each.code != "unregistered-tool"]


class NeverAsksWhoIsCalling(_Registering):
    breaks = "admission"

    def graph_errors(self) -> list[Problem]:
        return [each for each in super().graph_errors() if each.layer is not Layer.AUTHORITY]


class SendsAnywhere(_Registering):
    breaks = "admission"

    def graph_errors(self) -> list[Problem]:
        return [each for each in super().graph_errors() if each.field != "destination"]


class ReportsOnlyTheFirstError(_Shaping):
    breaks = "admission-errors"

    def graph_errors(self) -> list[Problem]:
        return super().graph_errors()[:1]


class ReportsAnErrorOncePerDependent(_Shaping):
    breaks = "admission-errors"
    subtle = True

    def graph_errors(self) -> list[Problem]:
        return [
            each for each in super().graph_errors() for _ in _dependents(self.graph, each) or [0]
        ]


class CallsEveryErrorAShapeError(_Registering):
    breaks = "admission-errors"

    def graph_errors(self) -> list[Problem]:
        return [each._replace(layer=Layer.SHAPE) for each in super().graph_errors()]


def _dependents(graph: Graph, problem: Problem) -> list[Json]:
    return [node for node in graph.nodes if problem.node in node.depends_on]
