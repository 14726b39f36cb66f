"""The messages of docs/protocol.md."""

from functools import cache
from reprlib import repr as abbreviated

import orjson

from joincheck.documents.limits import (
    MAX_BYTES,
    MAX_MESSAGE_NESTING,
    too_deep,
    too_deep_at,
    too_large,
)
from joincheck.errors import InputError
from joincheck.files import schema_document
from joincheck.transports.child import ChildError
from joincheck_reference.schemas import Schema, describe
from joincheck_reference.values import Json

PROTOCOL_VERSION = 1
COMMANDS = ("run", "answer", "advance", "end")
EVENTS = (
    *("hello", "error", "call", "cancel", "release", "note"),
    *("return", "crash", "reread", "idle"),
)


@cache
def _schema(kind: str) -> Schema:
    return Schema(schema_document("protocol")["definitions"][kind])


def encode(message: Json) -> bytes:
    return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)


def encode_command(command: Json) -> bytes:
    if len(line := encode(command)) > MAX_BYTES:
        raise ChildError(f"cannot be sent a message {too_large(MAX_BYTES)}")
    return line


def decode_event(line: bytes) -> Json:
    try:
        return _decode(line, EVENTS, "wrote something that is not JSON. Logs belong on stderr")
    except _Refused as error:
        raise ChildError(str(error)) from None


def decode_command(line: bytes) -> Json:
    try:
        return _decode(line, COMMANDS, "wrote something that is not JSON")
    except _Refused as error:
        raise InputError(f"the harness {error}") from None


class _Refused(Exception):
    """What the sender did wrong, as a predicate."""


def _decode(line: bytes, kinds: tuple[str, ...], not_json: str) -> Json:
    if len(line) > MAX_BYTES:
        raise _Refused(f"sent a message {too_large(MAX_BYTES)}")
    if offset := too_deep_at(line.decode("latin-1"), MAX_MESSAGE_NESTING):
        raise _Refused(f"sent a message {too_deep(MAX_MESSAGE_NESTING)}, at byte {offset + 1:,}")
    try:
        message = orjson.loads(line)
    except orjson.JSONDecodeError:
        raise _Refused(not_json) from None
    kind = message.get("type") if isinstance(message, dict) else None
    if kind not in kinds:
        raise _Refused(f'sent a message whose "type" is none of {", ".join(kinds)}')
    if kind == "hello" and message.get("protocol", PROTOCOL_VERSION) != PROTOCOL_VERSION:
        raise _Refused(
            f"speaks protocol version {abbreviated(message['protocol'])}, and this joincheck "
            f"speaks version {PROTOCOL_VERSION}"
        )
    for error in _schema(kind).failures(message):
        raise _Refused(f'sent a malformed "{kind}" ({describe(error, "")})')
    return message
