"""How large and how deep a file or a message may be. docs/limits.md states the same."""

import re
from itertools import accumulate
from operator import indexOf

MAX_BYTES = 4_000_000
"""Of a file, and of one message."""
MAX_REPORT_BYTES = 10_000_000
"""A report holds a whole case for each failure."""
MAX_TOML_BYTES = 500_000
MAX_REPLY_BYTES = 16_000_000
MAX_YAML_VALUES = 250_000
"""Keys count too. Each takes far more time and memory than in JSON."""
MAX_NESTING = 64
MAX_MESSAGE_NESTING = 200
"""A message may hold a case's deepest value, under a path of 100 keys."""

QUOTED = r'"(?:[^"\\]++|\\.)*+"?'
"""A string. One without an end matches too, or each later quote would start a new search."""

_STEPS = bytes(1 if byte in b"[{" else 255 if byte in b"]}" else 0 for byte in range(256))
"""What each character adds to the depth, as a signed byte."""


def too_large(limit: int) -> str:
    return f"larger than the limit of {limit:,} bytes"


def too_deep(limit: int = MAX_NESTING) -> str:
    return f"nested deeper than the limit of {limit}"


def too_deep_at(text: str, limit: int, passed_over: str = QUOTED) -> int | None:
    """The offset of the bracket that opens one level too many, found before anything is built."""
    if text.count("[") + text.count("{") <= limit:
        return None
    bare = re.sub(passed_over, lambda each: " " * len(each[0]), text, flags=re.DOTALL)
    steps = memoryview(bare.encode("ascii", "replace").translate(_STEPS)).cast("b")
    try:
        return indexOf(accumulate(steps), limit + 1)
    except ValueError:
        return None
