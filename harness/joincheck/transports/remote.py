"""The transport for any language: one child process for all runs, driven in lock-step."""

import os
from collections.abc import Callable, Sequence
from math import inf

from joincheck.case import Act, Gate, Move
from joincheck.errors import AdapterError, InputError, Mishap
from joincheck.running.driver import Execution
from joincheck.running.history import FINAL_BOUNDARY, Attempt
from joincheck.running.stage import Stage
from joincheck.running.virtual import VirtualExecution
from joincheck.targets import NODE_FOLDER
from joincheck.transports.base import Transport, read_promises
from joincheck.transports.child import Child, ChildError, quote
from joincheck.transports.protocol import decode_event, encode_command
from joincheck_reference.values import Json, State

START_UP_FACTOR = 6
PAGE = "docs/protocol.md"


class Remote(Transport):
    name = "subprocess"

    def __init__(self, argv: Sequence[str], patience: float) -> None:
        if os.name != "posix":
            raise InputError("running an adapter as a subprocess needs a POSIX system")
        self._argv, self._patience = argv, patience
        self.child: Child | None = None
        self._start()

    def _start(self) -> None:
        helper = (NODE_FOLDER / "joincheck.mjs").as_uri()
        self.child = Child(self._argv, {"JOINCHECK_NODE_HELPER": helper})
        self.exchange(None, self._greet, last="hello")

    def _greet(self, hello: Json) -> None:
        if hello["type"] != "hello":
            raise ChildError('did not begin with "hello"')
        self.promises = read_promises("it", hello.get)
        self.version = hello.get("version")

    def execution(self, stage: Stage, graph: Json, request: State, salt: int) -> Execution:
        if self.child is None:
            self._start()
        command = {"type": "run", "graph": graph, "request": request, "salt": salt}
        return VirtualExecution(stage, RemoteRun(self, stage, command))

    def exchange(self, command: Json, handle: Callable[[Json], None], last: str = "idle") -> None:
        """Send a command, and pass each event of the reply to `handle`."""
        child, line = self.child, None
        assert child is not None
        try:
            if line := child.unread():
                decode_event(line)
                raise ChildError('spoke after its "idle", so it had sent that too early')
            if command is None:
                child.ask(b"", self._patience * START_UP_FACTOR)
            else:
                child.ask(encode_command(command), self._patience)
            while True:
                line = None
                line = child.read_line()
                event = decode_event(line)
                if event["type"] == "error":
                    line = None
                    raise ChildError(f"cannot work: {event['message']}")
                handle(event)
                if event["type"] == last:
                    return
        except (ChildError, AdapterError) as error:
            raise self._mishap(child, command, error, line) from None
        except BaseException:
            self.child = None
            child.end()
            raise

    def _mishap(self, child: Child, command: Json, error: Exception, line: bytes | None) -> Mishap:
        self.child = None
        when = "at start-up" if command is None else f'after "{command["type"]}"'
        what = f"the child {error}" if isinstance(error, ChildError) else error.args[0]
        lines = [f"{when}, {what}", *([f"line: {quote(line)}"] if line else [])]
        return Mishap("\n".join([*lines, *(f"stderr: {each}" for each in child.end())]), PAGE)

    def close(self) -> None:
        if self.child is not None:
            child, self.child = self.child, None
            child.end(politely=True)


class RemoteRun:
    def __init__(self, transport: Remote, stage: Stage, command: Json) -> None:
        self._transport, self._stage, self._command = transport, stage, command
        self._attempts: dict[int, Attempt] = {}
        self._ids: dict[Gate, int] = {}
        self._next_timer_ms = inf
        self._reread = False

    def begin(self) -> None:
        stage = self._stage
        quirks = {
            name: [
                {"ignores_cancel": a.ignores_cancel, "mutates_inputs": a.mutates_inputs}
                for a in answers[stage.calls.get(name, 0) :] or answers[-1:]  # it may be a restart
            ]
            for name, answers in stage.setting.scripts.items()
            if any(each.ignores_cancel or each.mutates_inputs for each in answers)
        }
        command = self._command | stage.surroundings() | {"quirks": quirks}
        self._transport.exchange(command, self._handle)

    def open(self, gates: Move) -> None:
        answers = list(map(self._answer, gates))
        self._transport.exchange({"type": "answer", "answers": answers}, self._handle)

    def _answer(self, gate: Gate) -> Json:
        if gate[1] <= 0:
            name, data = self._stage.signal(gate)
            return {"signal": name, "data": data}
        attempt = self._attempts[self._ids[gate]]
        self._stage.deliver(attempt)
        ok = attempt.answer.act is Act.SUCCEED
        return {"id": self._ids[gate], "ok": ok, "writes": attempt.answer.writes}

    def advance(self, to_ms: float) -> None:
        self._transport.exchange({"type": "advance", "now_ms": to_ms}, self._handle)

    def has_timers(self) -> bool:
        return self._next_timer_ms < inf

    def next_timer_ms(self) -> float:
        return self._next_timer_ms

    def close(self) -> None:
        if self._transport.child is not None:
            self._transport.exchange({"type": "end"}, self._handle_end)

    def _handle(self, event: Json) -> None:
        stage = self._stage
        match event["type"]:
            case "idle":
                timer = event["next_timer_ms"]
                self._next_timer_ms = inf if timer is None else max(timer, stage.now_ms)
            case "call" if event["id"] in self._attempts:
                raise ChildError("used a call id twice in one run")
            case "call":
                attempt = self._attempts[event["id"]] = stage.start(event["node"], event["inputs"])
                self._ids[attempt.node, attempt.number] = event["id"]
            case "cancel" if event["id"] not in self._attempts:
                raise ChildError("cancelled a call that it has not made in this run")
            case "cancel":
                stage.cancel(self._attempts[event["id"]])
            case "release":
                stage.release(
                    event["state"], event.get("boundary", FINAL_BOUNDARY), event.get("key")
                )
            case "note":
                stage.note(event["kind"], event["data"])
            case "return" | "crash" if stage.history.result or stage.history.crash:
                raise ChildError("ended one run twice")
            case "return":
                stage.conclude(event["result"])
            case "crash":
                stage.crash(event["error"] or "(no message)")
            case other:
                raise ChildError(f'sent "{other}" in the middle of a run')

    def _handle_end(self, event: Json) -> None:
        history = self._stage.history
        if event["type"] == "reread":
            if len(event["released"]) != len(self._stage.releases_of_this_life()) or (
                history.result and event["result"] is None
            ):
                raise ChildError("did not read again all that it had released and returned")
            self._stage.reread(event["released"], event["result"] if history.result else None)
            self._reread = True
        elif event["type"] != "idle":
            raise ChildError('was still at work, so it had sent "idle" too early')
        elif not self._reread:
            raise ChildError('sent "idle" without a "reread" before it')
