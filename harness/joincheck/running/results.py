"""Checks and snapshots what an adapter hands to the harness."""

from collections.abc import Collection
from reprlib import repr as abbreviated

from joincheck.errors import AdapterError
from joincheck.running.history import FINAL_BOUNDARY
from joincheck_reference import Decision
from joincheck_reference.model import INPUT
from joincheck_reference.values import Json, freeze, thaw

_ACCOUNTS = {"errors": {"schema", "registry"}, "receipt": {"receipt"}, "trace": {"receipt"}}
"""Keys of a result that are read only from an executor with one of these features."""

_OPENING_BRACE = ord("{")
_KEYS = {"decision", "state", "cause", *_ACCOUNTS}
_NOTES: dict[str, dict[str, type]] = {
    "listen": {"signal": str},
    "authorize": {"revision": str},
    "reserve": {"units": int},
    "reconcile": {"used": int, "unused": int},
    "open_hold": {"owner": str, "expires_ms": int},
    "close_hold": {"resolution": str},
    "record_late": {"node": str},
    "save": {"key": str, "value": object},
    "emit": {"node": str, "writes": dict},
    "store_status": {"status": str},
}
_TYPE_NAMES = {str: "a string", int: "an integer", dict: "a dict", object: "JSON"}
_DECISIONS = {decision.value: decision for decision in Decision}
_STATUSES = ("running", "paused", *_DECISIONS)


def snapshot(value: Json, what: str) -> bytes:
    try:
        frozen = freeze(value)
    except TypeError as error:
        raise AdapterError(f"{what} must be JSON: {error}, in {abbreviated(value)}") from None
    if frozen[0] != _OPENING_BRACE:
        raise AdapterError(f"{what} must be a dict, not {abbreviated(value)}")
    return frozen


def snapshot_again(value: Json) -> bytes:
    try:
        return freeze(value)
    except TypeError:
        return b'{"changed to": "something that is not JSON"}'


def checked_release(state: Json, boundary: object, key: object) -> bytes:
    if boundary not in (INPUT, FINAL_BOUNDARY):
        raise AdapterError(f'a boundary is "input" or "final", not {abbreviated(boundary)}')
    if not isinstance(key, str | None):
        raise AdapterError(f"the key of a release must be a string, not {abbreviated(key)}")
    return snapshot(state, "the state given to world.release")


def checked_note(kind: str, data: Json) -> Json:
    """A copy of the arguments of a further `world` method."""
    if kind not in _NOTES:
        raise AdapterError(f"the kind of a note is one of {', '.join(_NOTES)}, not {kind!r}")
    for name, wanted in _NOTES[kind].items():
        value = data.get(name)
        if not isinstance(value, wanted):
            must = f"must be {_TYPE_NAMES[wanted]}, not {abbreviated(value)}"
            raise AdapterError(f"{name!r} given to world.{kind} {must}")
    if kind == "store_status" and data["status"] not in _STATUSES:
        raise AdapterError(f"a status is one of {', '.join(_STATUSES)}, not {data['status']!r}")
    return thaw(snapshot({k: data.get(k) for k in _NOTES[kind]}, f"what world.{kind} was given"))


def _accounts(returned: Json, features: Collection[str]) -> Json:
    if returned.keys().isdisjoint(_ACCOUNTS):
        return {}
    wanted = (key for key, owners in _ACCOUNTS.items() if not owners.isdisjoint(features))
    return {key: returned[key] for key in wanted if returned.get(key) is not None}


def result_view(returned: Json, features: Collection[str]) -> Json:
    """The part of a result that must not change."""
    get = returned.get
    view = {"decision": get("decision"), "state": get("state"), "cause": get("cause")}
    return view | _accounts(returned, features)


def read_result(
    returned: Json, has_released: bool, features: Collection[str]
) -> tuple[Decision, bytes | None, str | None, bytes | None]:
    if not isinstance(returned, dict) or "decision" not in returned:
        raise AdapterError(f'run must return a dict with "decision", not {abbreviated(returned)}')
    if not returned.keys() <= _KEYS:
        _refuse_misspelt_keys(returned)
    name, state, cause = returned["decision"], returned.get("state"), returned.get("cause")
    if not isinstance(name, str) or name not in _DECISIONS:
        known = ", ".join(_DECISIONS)
        raise AdapterError(f"run returned the decision {abbreviated(name)}, not one of {known}")
    if cause is not None and not isinstance(cause, str):
        raise AdapterError(f'"cause" must be the id of a node, not {abbreviated(cause)}')
    if state is None and name == Decision.RELEASED and not has_released:
        raise AdapterError('run returned the decision "released" without a "state"')
    frozen = None if state is None else snapshot(state, 'the "state" that run returned')
    return _DECISIONS[name], frozen, cause or None, _frozen_accounts(returned, features)


def _frozen_accounts(returned: Json, features: Collection[str]) -> bytes | None:
    accounts = _accounts(returned, features)
    receipt = accounts.get("receipt")
    identity = receipt.get("execution_id") if isinstance(receipt, dict) else None
    if identity and isinstance(identity, str):  # it differs in every run, and all else should not
        accounts["receipt"] = receipt | {"execution_id": "(any)"}
    return snapshot(accounts, "the errors, receipt and trace") if accounts else None


def _refuse_misspelt_keys(returned: Json) -> None:
    """`final_state` for `state` would silently switch checks off. Other extra keys are harmless."""
    for key in returned:
        for meant in ("state", "cause"):
            if meant not in returned and meant in str(key).lower():
                raise AdapterError(f"run returned the key {key!r}. Did you mean {meant!r}?")
