"""What the installed release offers. Haystack is imported only here, with its telemetry off."""

import os
from typing import Any

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "false"  # read on import

import haystack
from haystack import component
from haystack.core.errors import PipelineConnectError
from haystack.dataclasses import StreamingChunk
from haystack.telemetry import _telemetry

__all__ = ["PipelineConnectError", "StreamingChunk", "component"]

_telemetry.telemetry = None  # in case Haystack had been imported already

Pipeline: Any = getattr(haystack, "AsyncPipeline", haystack.Pipeline)  # one class since 3.0
SuperComponent: Any = getattr(haystack, "SuperComponent", None)

if not hasattr(Pipeline, "run_async"):
    raise ImportError("haystack-ai runs components in parallel only since 2.10")

FEATURES = {"max_parallel", "projection", "cancel", "unwired", "streaming", "reuse", "overlap"}
FORMS = {"streaming": ["outputs"]}

if hasattr(SuperComponent, "_get_include_outputs_from"):  # before, only leaves gave outputs
    FEATURES.add("subgraphs")
if hasattr(Pipeline, "stream"):
    FORMS["streaming"].append("callback")
