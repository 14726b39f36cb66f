"""What is common to running a Python adapter in this process, on any clock."""

import inspect
import re
from collections.abc import Callable
from functools import partial
from importlib import metadata
from typing import Any, Protocol

from joincheck.case import Act, Gate
from joincheck.errors import AdapterError, Mishap, StepFailed, describe_exception
from joincheck.running.history import Attempt
from joincheck.running.signals import Signal
from joincheck.transports.base import Transport, read_promises
from joincheck_reference.values import Json, State, clone

_OTHER_LOOP = re.compile("to a different (event )?loop")


class Witness(Protocol):
    """Is told what the executor does: a `Stage`, or a relay to one in another process."""

    def is_waiting(self, gate: Gate) -> bool: ...
    def start(self, node: str, inputs: Json) -> Attempt: ...
    def cancel(self, attempt: Attempt) -> None: ...
    def deliver(self, attempt: Attempt) -> None: ...
    def signal(self, gate: Gate) -> Signal: ...
    def surroundings(self) -> Json: ...
    def release(self, state: Json, boundary: str, key: str | None) -> None: ...
    def note(self, kind: str, data: Json) -> None: ...
    def conclude(self, returned: Json) -> None: ...
    def crash(self, error: str) -> None: ...
    def reread(self, released: list[Json], returned: Json) -> None: ...


class PythonTransport(Transport):
    def __init__(self, adapter: type, patience: float) -> None:
        if not (isinstance(adapter, type) and callable(getattr(adapter, "run", None))):
            raise AdapterError(f"{adapter!r} is not a class with a `run(self, request, world)`")
        try:
            inspect.signature(adapter).bind({})
        except TypeError:
            raise AdapterError(f"{adapter.__name__} needs `def __init__(self, graph)`") from None
        self.adapter, self.patience = adapter, patience
        self.promises = read_promises(adapter.__name__, partial(getattr, adapter))
        package = getattr(adapter, "package", None)
        self.version = (
            next((d.version for d in metadata.distributions(name=package)), None)
            if package
            else None
        )


def is_async(adapter: type) -> bool:
    return inspect.iscoroutinefunction(inspect.unwrap(getattr(adapter, "run", print)))


class HostedRun:
    def __init__(self, witness: Witness) -> None:
        self.witness = witness
        self.over = False
        surroundings = witness.surroundings()
        self.saved: State = surroundings["saved"] and clone(surroundings["saved"])
        self.policy: Json = surroundings["policy"]
        self.other: Json = surroundings["other"] and clone(surroundings["other"])
        self.companion: object = None
        """The task of an overlapping run, which its loop holds only weakly."""
        self.has_ended = False
        self.needs_a_look = False
        """Whether `at_idle` has anything to do."""
        self._listeners: dict[str, list[Callable[[Json], object]]] = {}
        self._trouble: AdapterError | None = None
        self._released: list[Json] = []
        self._returned: Json = None

    def start(self, node: str, inputs: State) -> Attempt:
        try:
            return self.witness.start(node, inputs)
        except AdapterError as error:
            raise self.keep(error) from None

    def deliver(self, attempt: Attempt) -> dict[str, Any]:
        self.witness.deliver(attempt)
        answer = attempt.answer
        writes: dict[str, Any] = clone(answer.writes)
        if answer.act is Act.FAIL:
            raise StepFailed(attempt.node, writes)
        return writes

    def note(self, kind: str, **data: Json) -> None:
        try:
            if not self.over:
                self.witness.note(kind, data)
        except AdapterError as error:
            raise self.keep(error) from None

    def listen(self, signal: str, callback: Callable[[Json], object]) -> None:
        self._listeners.setdefault(signal, []).append(self.dispatcher(callback))
        self.note("listen", signal=signal)

    def dispatcher(self, callback: Callable[[Json], object]) -> Callable[[Json], object]:
        """What the harness calls to have `callback` run where the executor runs."""
        raise NotImplementedError

    def call_back(self, callback: Callable[[Json], object], data: Json) -> None:
        try:
            if inspect.iscoroutine(returned := callback(data)):
                returned.close()
                self.keep(AdapterError("a callback given to the world must not be `async`"))
        except Exception as error:
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        """An exception has escaped from the adapter."""
        if not self.over:
            self.crash(error)

    def send(self, gate: Gate) -> None:
        name, data = self.witness.signal(gate)
        if name == "policy":
            self.policy = data
        for dispatch in self._listeners.get(name, ()):
            dispatch(clone(data))

    def release(self, state: State, boundary: str, key: str | None) -> None:
        try:
            self.witness.release(state, boundary, key)
        except AdapterError as error:
            raise self.keep(error) from None
        self._released.append(state)
        self.needs_a_look = True

    def conclude(self, returned: Json) -> None:
        if self.has_ended:  # by an exception from elsewhere
            return
        self.has_ended = self.needs_a_look = True
        try:
            self.witness.conclude(returned)
        except AdapterError as error:
            self.keep(error)
        self._returned = returned

    def crash(self, error: BaseException) -> None:
        if isinstance(error, SystemExit):
            self.keep(Mishap(f"the executor tried to end the process: {describe_exception(error)}"))
        elif isinstance(error, RuntimeError) and _OTHER_LOOP.search(str(error)):
            advice = "each run has its own event loop, so make locks and queues in __init__"
            self.keep(AdapterError(f"{advice}: {describe_exception(error)}"))
        else:
            self.has_ended = True
            self.witness.crash(describe_exception(error))

    def keep(self, error: AdapterError) -> AdapterError:
        """Raised again at the next idle point, as the executor may take it for a failed step."""
        self._trouble, self.needs_a_look = self._trouble or error, True
        return error

    def at_idle(self) -> None:
        if self._trouble:
            raise self._trouble
        if self._released or self._returned is not None:
            self.witness.reread(self._released, self._returned)
