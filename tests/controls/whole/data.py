"""Paths, reducers, schemas and hashes."""

import copy
import hashlib

import jsonschema
import rfc8785

MISSING = object()
FOLDS = {
    "append": lambda values: [item for value in values for item in value],
    "union": lambda values: sorted(set().union(*values)),
    "sum": sum,
    "max": max,
    "any_veto": any,
}


def within(path, root):
    return f"{path}.".startswith(f"{root}.")


def overlap(left, right):
    return within(left, right) or within(right, left)


def get(state, path):
    for key in path.split("."):
        if not isinstance(state, dict) or key not in state:
            return MISSING
        state = state[key]
    return state


def put(state, path, value):
    *parents, last = path.split(".")
    for key in parents:
        if not isinstance(state.get(key), dict):
            state[key] = {}
        state = state[key]
    state[last] = copy.deepcopy(value)


def remove(state, path):
    parent, _, last = path.rpartition(".")
    holder = get(state, parent) if parent else state
    if isinstance(holder, dict):
        holder.pop(last, None)


def holds(condition, state):
    value, wanted = get(state, condition["path"]), condition["equals"]
    return value == wanted and isinstance(value, bool) == isinstance(wanted, bool)


def meets(value, *schemas):
    return all(jsonschema.Draft7Validator(schema).is_valid(value) for schema in schemas)


def digest(value):
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()
