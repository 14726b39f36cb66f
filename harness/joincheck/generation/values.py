"""The values that steps write. Style 0 names its writer; the others are edges that get lost."""

from joincheck_reference import Graph, Node
from joincheck_reference.paths import prefixes
from joincheck_reference.values import Json, State

STYLES = 32


class Values:
    def __init__(self, graph: Graph) -> None:
        self._reducers = graph.reducers
        self._numbers = {node.id: index for index, node in enumerate(graph.nodes, 1)}
        paths = [*graph.reducers, *(path for node in graph.nodes for path in node.changes)]
        self._shapes = {n.map["over"]: n.map["max_items"] for n in graph.nodes if n.map}
        self._parents = {parent for path in paths for parent in prefixes(path)[:-1]}

    def writes(self, node: Node, attempt: int, style: int = 0, stride: int = 0) -> State:
        token, number = f"{node.id}{attempt}", 3 * self._numbers[node.id] + attempt - 3
        return {
            path: self.value(path, token, number, style + index * stride)
            for index, path in enumerate(node.writes)
        }

    def value(self, path: str, token: str, number: int, style: int) -> Json:
        usual, *edges = self._options(path, token, number)
        edge = style % STYLES - STYLES // 2
        return usual if edge < 0 else edges[edge % len(edges)]

    def _options(self, path: str, token: str, number: int) -> list[Json]:
        match self._reducers.get(path):
            case "append":
                return [
                    [token],
                    [token, "same"],
                    [],
                    ["same"],
                    [0, None],
                    [[token]],
                    [{"n": token}],
                ]
            case "union":
                return [[token], [token, "same"], [], ["same"], ["z", "B", "", "z"]]
            case "sum" | "max":
                return [number, 0, -number, 1, 10 * number, 2**40]
            case "any_veto":
                return [False, True, True, False]
        if shape := self._shapes.get(path):
            return _lists(token, shape)
        if path in self._parents:  # other nodes write below it
            return [{f"by {token}": True}, {}, {f"by {token}": [token]}, {"by all": 1}]
        falsy: list[Json] = [0, "", False, None, [], {}]
        nested: list[Json] = [
            [token],
            ["z", {"by": token}, "z"],
            {token: {"items": [token]}},
            {"no.path": None},
        ]
        return [token, "same", "same", *falsy, *nested, True, 1, 1.5, "é 😀"]


def _lists(token: str, shape: list[int]) -> list[Json]:
    """For a map to run over."""
    if len(shape) > 1:
        two, none, one, *_ = _lists(token, shape[1:])
        options = [[two, one], [], [none, two], [none], [one, none], [two, two]]
    else:
        items = [f"{token} item {index}" for index in range(int(shape[0]), 0, -1)]  # not sorted
        options = [items[:2], [], items[:1], items, ["same", "same"], [], [0, None, {"n": [token]}]]
    return [each[: int(shape[0])] for each in options]
