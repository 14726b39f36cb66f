"""The properties: a module for each of the core's, and one or more for each further feature.

Each `FeatureProperty` is judged first. Otherwise they are judged in this order, so a cause stands
before what follows from it, and a specific explanation of wrong data before a general one.
"""

from joincheck.properties.admission import Admission
from joincheck.properties.admission_errors import AdmissionErrors
from joincheck.properties.any_join import AnyJoin
from joincheck.properties.atomic_commit import AtomicCommit
from joincheck.properties.attempts import Attempts
from joincheck.properties.authority import PinnedRevision, Revocation
from joincheck.properties.base import Property
from joincheck.properties.branches import BranchAbort, BranchSnapshot
from joincheck.properties.budget import Budget, Reconciliation
from joincheck.properties.cancellation import CancelDrain, CancelFinal, Cancellation
from joincheck.properties.conditions import Conditions, SkippedBranch
from joincheck.properties.conflicts import ConflictExact, ConflictNested
from joincheck.properties.deadline import Deadline
from joincheck.properties.deletion import Deletion
from joincheck.properties.dependency_order import DependencyOrder
from joincheck.properties.explicit_join import ExplicitJoin
from joincheck.properties.final_state import FinalState
from joincheck.properties.group_commit import GroupCommit
from joincheck.properties.group_postconditions import GroupPostconditions
from joincheck.properties.handlers import HandledError, HandlerOnce
from joincheck.properties.hold import Hold
from joincheck.properties.idle_sibling import IdleSibling
from joincheck.properties.isolation import Isolation
from joincheck.properties.late_results import LateResults
from joincheck.properties.loops import FreshVerdicts, LoopBound
from joincheck.properties.maps import MapItems, MapJoin, MapOrder
from joincheck.properties.max_parallel import MaxParallel
from joincheck.properties.ordered_merge import OrderedMerge
from joincheck.properties.pause import PauseAnswer, PauseResume, ReloadResult
from joincheck.properties.phase_gate import PhaseGate
from joincheck.properties.postconditions import Postconditions
from joincheck.properties.projection import Projection
from joincheck.properties.prompt_release import PromptRelease
from joincheck.properties.quiescence import Quiescence
from joincheck.properties.receipt import CancelAccounting, Receipt, StableReceipt
from joincheck.properties.receipt_privacy import ReceiptPrivacy
from joincheck.properties.redelivery import Redelivery
from joincheck.properties.reducer_contract import ReducerContract
from joincheck.properties.reducer_order import ReducerOrder
from joincheck.properties.release_final import ReleaseFinal
from joincheck.properties.release_gate import ReleaseGate
from joincheck.properties.release_trace import ReleaseTrace
from joincheck.properties.restart import RestartRelease, RestartResult
from joincheck.properties.reuse import FailureIsolation, RunIsolation
from joincheck.properties.stable_cause import StableCause
from joincheck.properties.stable_hash import StableHash
from joincheck.properties.stored_status import StoredStatus
from joincheck.properties.streaming import StreamGate, StreamResult
from joincheck.properties.subgraphs import SubgraphResult
from joincheck.properties.termination import Termination
from joincheck.properties.unwired import Unwired

PROPERTIES: dict[str, Property] = {
    each.id: each
    for each in (
        Admission(),
        Attempts(),
        DependencyOrder(),
        MaxParallel(),
        ReleaseGate(),
        PromptRelease(),
        ReleaseFinal(),
        Termination(),
        Quiescence(),
        ConflictExact(),
        ConflictNested(),
        OrderedMerge(),
        ReducerOrder(),
        Postconditions(),
        AtomicCommit(),
        GroupCommit(),
        Projection(),
        Isolation(),
        FinalState(),
        StableHash(),
        StableCause(),
        IdleSibling(),
        AdmissionErrors(),
        RestartResult(),
        RestartRelease(),
        Redelivery(),
        Cancellation(),
        CancelDrain(),
        CancelFinal(),
        Revocation(),
        PinnedRevision(),
        Deadline(),
        Budget(),
        Reconciliation(),
        Hold(),
        Unwired(),
        Conditions(),
        SkippedBranch(),
        LoopBound(),
        FreshVerdicts(),
        PhaseGate(),
        GroupPostconditions(),
        ReducerContract(),
        ExplicitJoin(),
        Deletion(),
        BranchSnapshot(),
        BranchAbort(),
        CancelAccounting(),
        Receipt(),
        ReleaseTrace(),
        StableReceipt(),
        ReceiptPrivacy(),
        LateResults(),
        FailureIsolation(),
        RunIsolation(),
        PauseAnswer(),
        ReloadResult(),
        PauseResume(),
        MapItems(),
        MapOrder(),
        MapJoin(),
        HandlerOnce(),
        HandledError(),
        AnyJoin(),
        StreamGate(),
        StreamResult(),
        SubgraphResult(),
        StoredStatus(),
    )
}
