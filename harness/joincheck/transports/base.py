"""What the harness needs of a transport."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from joincheck.defaults import DEFAULT_CASES
from joincheck.errors import AdapterError, suggestion
from joincheck.features import FEATURES
from joincheck.forms import WHOLE_GRAPH
from joincheck.generation.graphs import MAX_NODES
from joincheck.running.driver import Execution
from joincheck.running.stage import Stage
from joincheck.setting import Promises
from joincheck_reference import Profile
from joincheck_reference.values import Json, State

_MANY = list, tuple, set, frozenset


class Transport:
    name: ClassVar[str]
    exact: ClassVar[bool] = True
    """Whether it knows for certain when the executor is idle."""
    default_cases: ClassVar[int] = DEFAULT_CASES
    max_nodes: ClassVar[int] = MAX_NODES

    promises: Promises
    version: str | None
    """Of the executor, if the adapter tells."""

    def execution(self, stage: Stage, graph: Json, request: State, salt: int) -> Execution:
        raise NotImplementedError

    def slow_execution(self, stage: Stage, graph: Json, request: State, salt: int) -> Execution:
        """For a transport that is not exact: a run with wide margins, to confirm a failure."""
        raise NotImplementedError

    def vouch(self) -> None:
        """Called before failures are reported. Raise if they may be artefacts."""

    def close(self) -> None:
        """Leave nothing running."""


def read_promises(owner: str, declared: Callable[[str, Json], Json]) -> Promises:
    """`declared` gives what the adapter says under a name, or else the default."""
    features, profile = declared("features", None), declared("profile", Profile.FAIL_CLOSED)
    forms, apart = declared("forms", {}), declared("apart", ())
    if isinstance(features, str) or not isinstance(features, Iterable):
        raise AdapterError(
            f"{owner}.features must be a class attribute that holds a set of names, "
            f"such as {{'retries'}} or set(), not {features!r}"
        )
    names = frozenset(map(str, features))
    for name in sorted(names - FEATURES.keys()):
        hint = suggestion(name, FEATURES)
        raise AdapterError(f"{owner} declares the unknown feature {name!r}.{hint}")
    if profile not in list(Profile):
        hint = suggestion(str(profile), Profile)
        raise AdapterError(f"{owner} declares the unknown profile {profile!r}.{hint}")
    for name in sorted(names):
        if (needed := FEATURES[name].requires) and needed not in names:
            raise AdapterError(f"{owner} declares {name!r}, which needs {needed!r} too")
    is_by_feature = isinstance(forms, dict) and forms.keys() <= names | {WHOLE_GRAPH}
    if not is_by_feature or not all(_are_names(each, (list, tuple)) for each in forms.values()):
        raise AdapterError(
            f"{owner}.forms must list names for features that it declares: {forms!r}"
        )
    if not isinstance(apart, _MANY) or not all(
        _are_names(e) and FEATURES.keys() >= {*e} for e in apart
    ):
        raise AdapterError(f"{owner}.apart must be a list of sets of features: {apart!r}")
    own_forms = tuple((key, tuple(each)) for key, each in forms.items())
    never = frozenset(map(frozenset, apart))
    is_shared, is_slow = bool(declared("shared_state", True)), bool(declared("slow", False))
    return Promises(names, Profile(profile), is_shared, own_forms, never, is_slow)


def _are_names(value: Json, kind: tuple[type, ...] = _MANY) -> bool:
    names: Iterable[object] = value
    return bool(value) and isinstance(value, kind) and all(isinstance(e, str) for e in names)
