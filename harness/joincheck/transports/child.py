"""A child process that is read line by line, within limits, and never left behind."""

import os
import re
import select
import signal
import subprocess
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from time import monotonic

from joincheck.documents.limits import MAX_BYTES, MAX_REPLY_BYTES, too_large
from joincheck.errors import AdapterError

STDERR_BYTES, STDERR_LINES = 2000, 12
CHUNK = 1 << 16
EXIT_SECONDS = 1.0

_LINE = re.compile(rb"\S.*")
"""Blank lines are passed over."""


class ChildError(Exception):
    """What the child did wrong, as a predicate: "exited with status 3"."""


class Child:
    def __init__(self, argv: Sequence[str], environment: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=os.environ | environment,
                start_new_session=True,  # so that its own children can be ended with it
            )
        except OSError as error:
            raise AdapterError(f"cannot start {argv[0]}: {error.strerror}") from None
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._pipes = [each for each in pipes if each]
        self._stdin, self._stdout, self._stderr = (each.fileno() for each in self._pipes)
        self._poll = select.poll()
        for descriptor in (self._stdin, self._stdout, self._stderr):
            os.set_blocking(descriptor, False)
        self._poll.register(self._stdout, select.POLLIN)
        self._poll.register(self._stderr, select.POLLIN)
        self._lines: deque[bytes] = deque()
        self._partial = bytearray()
        self._unsent = b""
        self._stderr_tail = b""
        self._allowance, self._patience, self._deadline = 0, 0.0, 0.0

    def ask(self, line: bytes, patience: float) -> None:
        """Send this, if anything, and start the limits on the reply."""
        self._allowance, self._patience = MAX_REPLY_BYTES, patience
        self._deadline = monotonic() + patience
        self._unsent = line
        self._write()

    def unread(self) -> bytes | None:
        return self._lines[0] if self._lines else None

    def read_line(self) -> bytes:
        while not self._lines:
            remaining = self._deadline - monotonic()
            if remaining <= 0:
                raise ChildError(
                    f"did not finish its reply within {self._patience:g} s (--patience)"
                    + self._unfinished()
                )
            ready = self._poll.poll(1 if self._unsent else min(remaining, 0.2) * 1000)
            for descriptor, _ in ready:
                self._read_stdout() if descriptor == self._stdout else self._read_stderr()
            if self._unsent:
                self._write()
            if not ready and self._process.poll() is not None:  # a grandchild keeps the pipe open
                raise ChildError(self._how_it_ended())
        return self._lines.popleft()

    def _write(self) -> None:
        # A child that has gone is noticed by reading, which also gets its last words.
        with suppress(BlockingIOError, BrokenPipeError):
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]

    def _read_stdout(self) -> None:
        data = os.read(self._stdout, CHUNK)
        if not data:
            raise ChildError(self._how_it_ended() + self._unfinished())
        self._allowance -= len(data)
        self._partial += data
        if self._allowance < 0:
            raise ChildError(
                f"flooded stdout with over {MAX_REPLY_BYTES:,} bytes in one reply, "
                f"most recently {quote(data)}"
            )
        if b"\n" in data:
            whole, _, self._partial = self._partial.rpartition(b"\n")
            self._lines += _LINE.findall(bytes(whole))
        if len(self._partial) > MAX_BYTES:
            raise ChildError(
                f"flooded stdout with a line {too_large(MAX_BYTES)}: {quote(self._partial)}"
            )

    def _read_stderr(self) -> None:
        if data := os.read(self._stderr, CHUNK):
            self._stderr_tail = (self._stderr_tail + data)[-STDERR_BYTES:]
        else:
            with suppress(KeyError):
                self._poll.unregister(self._stderr)

    def _unfinished(self) -> str:
        return f", after the unfinished line {quote(self._partial)}" if self._partial else ""

    def _how_it_ended(self) -> str:
        try:
            status = self._process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its stdout"
        return f"exited with status {status}" if status >= 0 else f"died of signal {-status}"

    def end(self, politely: bool = False) -> list[str]:
        """Gives the last lines of its stderr."""
        self._pipes[0].close()
        try:
            if politely:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(EXIT_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        with suppress(BlockingIOError):
            self._read_stderr()
        for pipe in self._pipes:
            pipe.close()
        return self._stderr_tail.decode(errors="replace").splitlines()[-STDERR_LINES:]


def quote(line: bytes | bytearray) -> str:
    return repr(line[:200].decode(errors="replace") + "…" * (len(line) > 200))
