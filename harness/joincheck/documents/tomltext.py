"""TOML, for a project's settings."""

import re
import tomllib
from typing import Any

from joincheck.documents.document import Position, Unreadable
from joincheck.documents.limits import MAX_NESTING, QUOTED, too_deep, too_deep_at

_LITERAL = r"'[^']*+'?"
_MULTILINE = r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}' r"|'{3}(?:[^']|'(?!''))*+'{0,5}"
_PASSED_OVER = rf"#[^\n]*|{_MULTILINE}|{QUOTED}|{_LITERAL}"
_LONG_KEY = re.compile(
    rf"(?<![^\n\[{{,])(?:[ \t]*+(?:[\w-]++|{QUOTED}|{_LITERAL})[ \t]*+\.){{{MAX_NESTING}}}"
)
"""`tomllib` takes memory by the square of the parts of a dotted key."""


def toml_data(text: str) -> dict[str, Any]:
    long_key = _LONG_KEY.search(text)
    offset = long_key.start() if long_key else too_deep_at(text, MAX_NESTING, _PASSED_OVER)
    if offset is not None:
        raise Unreadable(too_deep(), Position.after(text[:offset]))
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise Unreadable(f"cannot be read as TOML: {error}") from None
