"""The features that an adapter can declare, one to a module, in the order that they are grown."""

from collections.abc import Iterable

from joincheck.case import Case
from joincheck.features.admission import Admission
from joincheck.features.any_join import AnyJoin
from joincheck.features.authority import Authority
from joincheck.features.base import Feature, features_of_fields
from joincheck.features.branches import Branches
from joincheck.features.budget import Budget
from joincheck.features.cancel import Cancel
from joincheck.features.conditions import Conditions
from joincheck.features.deadline import Deadline
from joincheck.features.declared_reducers import DeclaredReducers
from joincheck.features.deletes import Deletes
from joincheck.features.detached import Detached
from joincheck.features.dynamic import DynamicFeature
from joincheck.features.groups import Groups
from joincheck.features.handlers import Handlers
from joincheck.features.hold import Hold
from joincheck.features.joins import Joins
from joincheck.features.loops import Loops
from joincheck.features.maps import Maps
from joincheck.features.max_parallel import MaxParallel
from joincheck.features.nested_paths import NestedPaths
from joincheck.features.optional import Optional
from joincheck.features.pause import Pause, Reload
from joincheck.features.phases import Phases
from joincheck.features.postconditions import Postconditions
from joincheck.features.projection import Projection
from joincheck.features.receipt import Receipt
from joincheck.features.redelivery import Redelivery
from joincheck.features.reducers import Reducers
from joincheck.features.registry import Registry
from joincheck.features.restart import Restart
from joincheck.features.retries import Retries
from joincheck.features.reuse import Overlap, Reuse
from joincheck.features.schema import Schema
from joincheck.features.status import Status
from joincheck.features.streaming import Streaming
from joincheck.features.subgraphs import Subgraphs
from joincheck.features.timeouts import Timeouts
from joincheck.features.unwired import Unwired
from joincheck_reference.admission import Problem

_OF_VALID_GRAPHS = (
    Restart(),
    Branches(),
    NestedPaths(),
    Reducers(),
    Deletes(),
    DeclaredReducers(),
    Optional(),
    Detached(),
    Loops(),
    Timeouts(),
    Retries(),
    MaxParallel(),
    Joins(),
    Conditions(),
    Phases(),
    AnyJoin(),
    Handlers(),
    Maps(),
    Streaming(),
    Pause(),
    Reload(),
    Subgraphs(),
    Reuse(),
    Overlap(),
    Status(),
    Projection(),
    Postconditions(),
    Groups(),
    Hold(),
    Unwired(),
    Deadline(),
    Budget(),
    Cancel(),
    Authority(),
    Redelivery(),
    Receipt(),
    Schema(),
    Registry(),
)
_ADMISSION = Admission(_OF_VALID_GRAPHS)
FEATURES: dict[str, Feature] = {each.name: each for each in (*_OF_VALID_GRAPHS, _ADMISSION)}
_NAMES = frozenset(FEATURES)
DYNAMIC = frozenset(name for name, each in FEATURES.items() if isinstance(each, DynamicFeature))

_IMPLIED = [each for each in _OF_VALID_GRAPHS if type(each).implied_by is not Feature.implied_by]
_SCRIPTED = [e for e in _OF_VALID_GRAPHS if type(e).scripted_in is not Feature.scripted_in]


def features_used(case: Case, problems: Iterable[Problem] | None = None) -> frozenset[str]:
    """`problems` are those of its graph, if the caller has them already."""
    graph = case.graph
    used = features_of_fields(graph) & _NAMES
    used.update(each.name for each in _IMPLIED if each.implied_by(graph))
    used.update(each.name for each in _SCRIPTED if each.scripted_in(case))
    if _ADMISSION.implied_by(graph) if problems is None else _ADMISSION.explains(problems):
        used.add(_ADMISSION.name)
    return frozenset(used)
