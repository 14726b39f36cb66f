"""Correct executors of different designs. Any failure on one of them is a false accusation.

They share no code with the reference, so that a mistake in the interpreter shows here too.
"""

from controls.dataflow import WaitForAll
from controls.dynamic import DYNAMIC
from controls.poller import Poller
from controls.pool import FailFastPool
from controls.supersteps import OrderedSupersteps, Supersteps
from controls.whole import WHOLE

CONTROLS = [Supersteps, OrderedSupersteps, FailFastPool, WaitForAll, Poller, *WHOLE, *DYNAMIC]
