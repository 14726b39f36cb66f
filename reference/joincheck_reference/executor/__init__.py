"""The reference executor: the core, and a layer for each feature that needs more than `states`.

It is judged like any other candidate.
"""

from ..interpreter import Profile
from .admitting import Admitting
from .branched import Branched
from .core import CoreExecutor
from .durable import Durable, Fenced
from .dynamic import Mapping, Pausing, Racing
from .gating import Grouped, Phased, Routing, Wired
from .holding import Holding
from .interrupted import Authorized, Cancellable, Deadlined
from .metered import Metered
from .receipted import Receipted
from .serving import Reusable, Streaming, Tracked


class ReferenceExecutor(
    # For each node, and for each attempt, they have their say in this order.
    Reusable,
    Admitting,
    Phased,
    Grouped,
    Routing,
    Wired,
    Branched,
    Racing,
    Mapping,
    Pausing,
    Streaming,
    Durable,
    Fenced,
    Holding,
    Cancellable,
    Deadlined,
    Authorized,
    Metered,
    Receipted,
    Tracked,
):
    features = CoreExecutor.features | {
        *("schema", "registry", "phases", "hold", "deadline", "budget", "cancel", "authority"),
        *("redelivery", "restart", "receipt", "joins", "declared_reducers", "groups", "deletes"),
        *("conditions", "loops", "branches", "unwired", "map", "subgraphs", "any_join"),
        *("handlers", "streaming", "pause", "reload", "reuse", "overlap", "status"),
    }


class OrderedReferenceExecutor(ReferenceExecutor):
    """Merges conflicting branches in the order that they are declared, instead of refusing."""

    profile = Profile.DECLARATION_ORDER
