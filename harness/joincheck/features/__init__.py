"""The features that an adapter can declare, one to a module, in the order that they are grown."""

from joincheck.case import Case
from joincheck.features.admission import Admission
from joincheck.features.any_join import AnyJoin
from joincheck.features.authority import Authority
from joincheck.features.base import Feature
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
from joincheck_reference import Graph, Node
from joincheck_reference.model import further_fields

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
FEATURES: dict[str, Feature] = {
    each.name: each for each in (*_OF_VALID_GRAPHS, Admission(_OF_VALID_GRAPHS))
}
DYNAMIC = frozenset(name for name, each in FEATURES.items() if isinstance(each, DynamicFeature))

_PARTICULAR = [each for each in FEATURES.values() if type(each).used_by is not Feature.used_by]
_BY_FIELDS = FEATURES.keys() - {each.name for each in _PARTICULAR}


def features_used(case: Case) -> frozenset[str]:
    records: tuple[Graph | Node, ...] = (case.graph, *case.graph.nodes)
    used = _BY_FIELDS & {feature for each in records for _, feature in further_fields(each)}
    used.update(each.name for each in _PARTICULAR if each.used_by(case.graph))
    return frozenset(used).union(name for name, each in FEATURES.items() if each.scripted_in(case))
