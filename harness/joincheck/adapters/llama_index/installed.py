"""What the installed release offers."""

from importlib.util import find_spec
from typing import Any

import workflows
from workflows import Workflow, retry_policy

from joincheck import StepFailed

_HAS_TYPED_FAN_IN = find_spec("workflows.collect") is not None
_CAN_CHOOSE_ERRORS = hasattr(retry_policy, "retry_if_exception_type")

FEATURES = {"retries", "cancel", "deadline", "loops", "unwired"}
FEATURES |= {"map", "streaming", "pause", "reload", "reuse", "overlap"}
FORMS = {"graph": ["collect_events"], "map": ["send_event"], "pause": ["events", "wait_for_event"]}

if _HAS_TYPED_FAN_IN:
    FEATURES.add("any_join")
    FORMS["graph"].insert(0, "parameters")
    FORMS["map"].insert(0, "list")
if hasattr(workflows, "catch_error"):
    FEATURES.add("handlers")
if _CAN_CHOOSE_ERRORS:  # or else a write that the store refuses would be retried
    FEATURES.add("nested_paths")


def policy(retries: int) -> Any:
    if not _CAN_CHOOSE_ERRORS:
        return retry_policy.ConstantDelayRetryPolicy(maximum_attempts=retries + 1, delay=1)
    return retry_policy.retry_policy(
        retry_policy.retry_if_exception_type(StepFailed),
        retry_policy.wait_fixed(1),
        retry_policy.stop_after_attempt(retries + 1),
    )


def validate(workflow: Workflow) -> None:
    workflow._validate()  # `validate` is younger, and would not spare `run` from doing it again
