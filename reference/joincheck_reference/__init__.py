"""The semantics of joincheck: what a graph means, and which outcomes a run may have.

Read `model`, `plan`, `states` and `interpreter`, in that order. Imports within the package are
relative, so that mutation testing can load a changed copy beside the one that judges it.
"""

from .admission import problems
from .executor import OrderedReferenceExecutor, ReferenceExecutor
from .interpreter import Decision, Profile
from .model import Graph, Node
from .plan import Plan
from .values import state_hash

__all__ = [
    "Decision",
    "Graph",
    "Node",
    "OrderedReferenceExecutor",
    "Plan",
    "Profile",
    "ReferenceExecutor",
    "problems",
    "state_hash",
]
