"""A property-based conformance harness for parallel graph executors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from joincheck.errors import AdapterError, InputError, JoincheckError, StepFailed

if TYPE_CHECKING:
    from joincheck.case import Case
    from joincheck.checking import check
    from joincheck.reducer_check import ReducerError, check_reducer
    from joincheck.replaying import replay
    from joincheck.report import Interrupted, Report, Verdict
    from joincheck.splitting.merging import merge
    from joincheck.targets import Command
    from joincheck.transports.inprocess import World
    from joincheck.transports.realworld import BlockingWorld
    from joincheck.validating import validate
    from joincheck.validating.findings import Finding, Validation

__all__ = [
    "AdapterError",
    "BlockingWorld",
    "Case",
    "Command",
    "Finding",
    "InputError",
    "Interrupted",
    "JoincheckError",
    "ReducerError",
    "Report",
    "StepFailed",
    "Validation",
    "Verdict",
    "World",
    "check",
    "check_reducer",
    "merge",
    "replay",
    "validate",
]

_HOMES = {
    "BlockingWorld": "transports.realworld",
    "Case": "case",
    "Command": "targets",
    "Finding": "validating.findings",
    "Interrupted": "report",
    "ReducerError": "reducer_check",
    "Report": "report",
    "Validation": "validating.findings",
    "Verdict": "report",
    "World": "transports.inprocess",
    "check": "checking",
    "check_reducer": "reducer_check",
    "merge": "splitting.merging",
    "replay": "replaying",
    "validate": "validating",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `joincheck --help` does not pay for Hypothesis and networkx.
    if name not in _HOMES:
        raise AttributeError(f"module 'joincheck' has no attribute {name!r}")
    return getattr(import_module(f"joincheck.{_HOMES[name]}"), name)
