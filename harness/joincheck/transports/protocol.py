"""The messages of docs/protocol.md."""

from functools import cache

import orjson

from joincheck.files import schema_document
from joincheck.transports.child import ChildError
from joincheck_reference.schemas import Schema
from joincheck_reference.values import Json

PROTOCOL_VERSION = 1
EVENTS = (
    *("hello", "error", "call", "cancel", "release", "note"),
    *("return", "crash", "reread", "idle"),
)


@cache
def _schema(kind: str) -> Schema:
    return Schema(schema_document("protocol")["definitions"][kind])


def encode(message: Json) -> bytes:
    return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)


def decode_event(line: bytes) -> Json:
    try:
        event = orjson.loads(line)
    except orjson.JSONDecodeError:
        raise ChildError("wrote something that is not JSON. Logs belong on stderr") from None
    kind = event.get("type") if isinstance(event, dict) else None
    if kind not in EVENTS:
        raise ChildError(f'sent a message whose "type" is none of {", ".join(EVENTS)}')
    if kind == "hello" and event.get("protocol", PROTOCOL_VERSION) != PROTOCOL_VERSION:
        raise ChildError(
            f"speaks protocol version {event['protocol']!r}, and this joincheck "
            f"speaks version {PROTOCOL_VERSION}"
        )
    if errors := _schema(kind).errors(event):
        raise ChildError(f'sent a malformed "{kind}" ({errors[0]})')
    return event
