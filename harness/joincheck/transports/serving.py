"""The child's side of the protocol, for a Python adapter."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sized
from contextlib import closing
from math import inf

import orjson

from joincheck.case import Act, Answer, Gate
from joincheck.documents.limits import MAX_BYTES
from joincheck.errors import AdapterError, InputError, JoincheckError
from joincheck.running.driver import Restless
from joincheck.running.history import Attempt
from joincheck.running.results import (
    checked_note,
    checked_release,
    read_result,
    result_view,
    snapshot,
    snapshot_again,
)
from joincheck.running.signals import Signal
from joincheck.targets import resolve
from joincheck.transports.hosting import is_async
from joincheck.transports.inprocess import InProcess, LoopRun
from joincheck.transports.protocol import PROTOCOL_VERSION, decode_command, encode
from joincheck_reference.values import Json


class Relay:
    """Stands in for the stage, and turns what it is told into events."""

    def __init__(self, command: Json, features: frozenset[str]) -> None:
        self.events: list[Json] = []
        self._command, self._features = command, features
        self._signals: list[Signal] = []
        self._attempts: list[Attempt] = []
        self._calls: Counter[str] = Counter()
        self._waiting: set[Gate] = set()
        self._last_read: tuple[list[Json], Json] = [], None

    def is_waiting(self, gate: Gate) -> bool:
        return gate in self._waiting

    def start(self, node: str, inputs: Json) -> Attempt:
        frozen = orjson.Fragment(snapshot(inputs, "the inputs given to world.call"))
        self._calls[node] += 1
        number, call_id = self._calls[node], len(self._attempts)
        quirks = self._command["quirks"].get(node, [{}])[:number][-1]
        self._attempts.append(Attempt(node, number, Answer({}, **quirks), b"", call_id, 0))
        self._waiting.add((node, number))
        self.events.append({"type": "call", "id": call_id, "node": node, "inputs": frozen})
        return self._attempts[-1]

    def surroundings(self) -> Json:
        return {"saved": {}, "policy": None, "other": None} | self._command

    def signal(self, gate: Gate) -> Signal:
        return self._signals.pop(0)

    def answer(self, reply: Json) -> Gate:
        if "signal" in reply and "data" in reply:
            self._signals.append(Signal(reply["signal"], reply["data"]))
            return reply["signal"], 0
        attempt = (
            self._attempts[int(reply["id"])] if 0 <= reply["id"] < len(self._attempts) else None
        )
        if attempt is None or not self.is_waiting((attempt.node, attempt.number)):
            raise InputError(f"the harness answered call {reply['id']}, which is not waiting")
        act = Act.SUCCEED if reply["ok"] else Act.FAIL
        attempt.answer = Answer(reply["writes"], act, 0, attempt.answer.ignores_cancel)
        self._waiting.remove((attempt.node, attempt.number))
        return attempt.node, attempt.number

    def cancel(self, attempt: Attempt) -> None:
        attempt.cancellations += 1
        self.events.append({"type": "cancel", "id": attempt.started})

    def deliver(self, attempt: Attempt) -> None:
        """The harness counts an answer as delivered when it sends it."""

    def release(self, state: Json, boundary: str, key: str | None) -> None:
        frozen = orjson.Fragment(checked_release(state, boundary, key))
        self.events.append({"type": "release", "state": frozen, "boundary": boundary, "key": key})

    def note(self, kind: str, data: Json) -> None:
        self.events.append({"type": "note", "kind": kind, "data": checked_note(kind, data)})

    def conclude(self, returned: Json) -> None:
        read_result(returned, True, self._features)  # while a misspelt key can still be seen
        self.events.append({"type": "return", "result": self._view(returned)})

    def _view(self, returned: Json) -> orjson.Fragment:
        return _now(result_view(returned, self._features))

    def crash(self, error: str) -> None:
        self.events.append({"type": "crash", "error": error})

    def reread(self, released: list[Json], returned: Json) -> None:
        self._last_read = released, returned

    def report_reread(self) -> None:
        released, returned = self._last_read
        result = None if returned is None else self._view(returned)
        self.events.append(
            {"type": "reread", "released": list(map(_now, released)), "result": result}
        )


def _now(live: Json) -> orjson.Fragment:
    return orjson.Fragment(snapshot_again(live))


def serve(target: str) -> None:
    # Whatever the executor prints must stay out of the protocol.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as channel:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        try:
            for reply in replies(target):
                channel.write(b"".join(map(encode, reply)))
                channel.flush()
        except JoincheckError as error:
            channel.write(encode({"type": "error", "message": error.args[0]}))
        except Restless:
            channel.write(encode({"type": "error", "message": "the executor never became idle"}))


def _commands() -> Iterator[Json]:
    lines = iter(lambda: sys.stdin.buffer.readline(MAX_BYTES + 1), b"")
    return (decode_command(line) for line in lines if not line.isspace())


def replies(target: str) -> Iterator[list[Json]]:
    adapter = resolve(target)
    if not (isinstance(adapter, type) and is_async(adapter)):
        raise AdapterError("only a Python adapter with an `async def run` can be served")
    transport = InProcess(adapter, patience=inf)  # the harness watches for a hang
    features, profile, shared_state, forms, apart, slow = transport.promises
    hello = {"type": "hello", "protocol": PROTOCOL_VERSION, "features": sorted(features)}
    hello |= {"forms": dict(forms), "apart": sorted(map(sorted, apart)), "slow": slow}
    yield [hello | {"profile": profile, "shared_state": shared_state, "version": transport.version}]
    commands = _commands()
    for first in commands:
        if first["type"] != "run":
            raise InputError(f'the harness sent "{first["type"]}" outside a run')
        yield from _replies_in_a_run(transport, first, commands)


def _replies_in_a_run(
    transport: InProcess, first: Json, commands: Iterator[Json]
) -> Iterator[list[Json]]:
    if not isinstance(first["graph"].get("nodes") or [], Sized):
        raise InputError('the harness sent a graph whose "nodes" is not a list')
    relay = Relay(first, transport.promises.features)
    run = LoopRun(transport, relay, first["graph"], first["request"], int(first.get("salt", 0)))
    with closing(run):
        run.begin()
        yield _reply(relay, run)
        for command in commands:
            match command["type"]:
                case "run":
                    raise InputError('the harness sent "run" in the middle of a run')
                case "answer":
                    gates = tuple(map(relay.answer, command["answers"]))
                    if any(run.gates[each].done() for each in gates if each in run.gates):
                        raise InputError("the harness answered a call that was cancelled")
                    run.open(gates)
                case "advance":
                    run.advance(command["now_ms"])
                case "end":
                    relay.report_reread()
                    break
            yield _reply(relay, run)
        else:
            return
    yield _reply(relay, run)


def _reply(relay: Relay, run: LoopRun) -> list[Json]:
    events, timer = relay.events.copy(), run.next_timer_ms()
    relay.events.clear()
    return [*events, {"type": "idle", "next_timer_ms": None if timer == inf else timer}]
