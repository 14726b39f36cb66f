from collections.abc import Iterable, Sequence
from dataclasses import replace

from joincheck.case import Case
from joincheck.features.base import Feature, Picks, written_paths
from joincheck_reference import Graph
from joincheck_reference.values import Json


def sample_schemas(one: str, other: str) -> list[Json]:
    """Mostly schemas that hold of the whole but not of its parts, or the other way round."""
    both = list(dict.fromkeys((one, other)))
    return [
        {"type": "object", "required": [one]},
        {"type": "object", "required": both},
        {"not": {"required": both}},
        {"dependencies": {one: [other]}},
        {"properties": {one: {"type": ["string", "array", "object"]}}},
        {"properties": {one: {"maxItems": 2, "maximum": 4, "maxProperties": 1}}},
        {"minProperties": 2},
        {"if": {"required": [one]}, "then": {"properties": {other: {"not": {"const": "same"}}}}},
        {"required": ["missing"]},
    ]


class Postconditions(Feature):
    name = "postconditions"
    share = 0.25
    per_graph = (range(1, 4), *[range(9)] * 9)  # how many, and for each its kind and two keys

    def implied_by(self, graph: Graph) -> bool:
        return bool(graph.postconditions)

    def grow(self, graph: Graph, picks: Picks, node_picks: Sequence[Picks]) -> Graph:
        count, kinds, ones, others = picks[0], picks[1:4], picks[4:7], picks[7:]
        keys = [path.partition(".")[0] for path in reversed(written_paths(graph))] or ["topic"]
        schemas = [
            sample_schemas(keys[one % len(keys)], keys[other % len(keys)])[kind]
            for kind, one, other in zip(kinds[:count], ones, others, strict=False)
        ]
        return replace(graph, postconditions=tuple(schemas))

    def simplify(self, case: Case) -> Iterable[Case]:
        schemas = case.graph.postconditions
        for index in range(len(schemas)):
            rest = schemas[:index] + schemas[index + 1 :]
            yield replace(case, graph=replace(case.graph, postconditions=rest))
