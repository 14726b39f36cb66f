"""What a report says of its executor."""

from typing import NamedTuple

from joincheck.setting import Promises


class Identity(NamedTuple):
    invocation: tuple[str, ...]
    version: str | None
    transport: str
    promises: Promises
