from typing import ClassVar

from joincheck_reference import ReferenceExecutor
from joincheck_reference.executor.core import CoreExecutor


class Mutant(CoreExecutor):
    breaks: ClassVar[str]
    """The property that must catch it."""
    subtle: ClassVar[bool] = False
    """It shows only with three nodes in one order, in one instant, on one value or one attempt."""


class FurtherMutant(Mutant, ReferenceExecutor):
    """It has every layer of the reference, and declares the few features that its mistake needs."""
