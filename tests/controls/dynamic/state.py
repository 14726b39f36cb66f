"""Paths in a state, and what a node's result does to them."""

import copy

ABSENT = object()

REDUCERS = {
    "append": lambda old, new: [*(old or []), *new],
    "union": lambda old, new: sorted({*(old or []), *new}),
    "sum": lambda old, new: (old or 0) + new,
    "max": lambda old, new: new if old is None else max(old, new),
}


def overlap(one, other):
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def same(one, other):
    """Equality in JSON, where 1 is not true."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def lookup(state, path, default=ABSENT):
    for key in path.split("."):
        if not isinstance(state, dict) or key not in state:
            return default
        state = state[key]
    return state


def project(state, reads):
    if reads is None:
        return state
    return {path: value for path in reads if (value := lookup(state, path)) is not ABSENT}


def write(state, path, value):
    *parents, last = path.split(".")
    for key in parents:
        if not isinstance(state.get(key), dict):
            state[key] = {}
        state = state[key]
    state[last] = value


def delete(state, path):
    above, _, last = path.rpartition(".")
    parent = lookup(state, above) if above else state
    if isinstance(parent, dict):
        parent.pop(last, None)


def fold(request, results, reducers):
    state, results = copy.deepcopy((request, results))
    for result in results:
        for path, value in result["writes"].items():
            if path in reducers:
                value = REDUCERS[reducers[path]](lookup(state, path, None), value)
            write(state, path, value)
        for path in result["deletes"]:
            delete(state, path)
    return state


def clash(one, other, reducers):
    """Whether these nodes, or their results, conflict if they are unordered."""
    return any(
        overlap(mine, theirs) and not (mine == theirs and mine in reducers)
        for mine in [*one["writes"], *one["deletes"]]
        for theirs in [*other["writes"], *other["deletes"]]
    )
