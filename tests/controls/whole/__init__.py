"""Correct executors that declare every feature, written from the manual alone.

They are one coordinator, set to use the contract's freedom in different ways.
"""

from controls.whole.budget import UpFront
from controls.whole.coordinator import Coordinator


class Hasty(Coordinator):
    """Dataflow that stops at the first reason, and returns without waiting for anything."""


class Patient(Coordinator):
    """Dataflow that cancels nothing, runs all that it can, polls, and sees a hold out."""

    patient, in_flight, refuses = True, "await", "boundary"
    stays, poll, backoff = True, 0.1, 0.3


class Wary(Coordinator):
    """Supersteps that refuse whatever can be refused before the run, and drain on a stop."""

    supersteps, in_flight, refuses, unwired = True, "drain", "early", "early"
    batches, wary, backoff, ledger_type = True, True, 1, UpFront


class Ordered(Coordinator):
    """Supersteps that always finish, and merge conflicts in declaration order."""

    profile = "declaration_order"
    supersteps, patient, batches = True, True, True


WHOLE = [Hasty, Patient, Wary, Ordered]
