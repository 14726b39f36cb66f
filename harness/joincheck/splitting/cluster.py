"""The workers of a Dask cluster. Dask gives the work of one that dies to another."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from joincheck.errors import InputError, JoincheckError
from joincheck.splitting.crews import dismiss

CONNECT_SECONDS, WORKER_SECONDS = 10, 60


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "a cluster needs Dask. To get it, run: pip install distributed"
            ) from None
        dask: Any = distributed
        self._address, self._losses = address, (dask.KilledWorker, CancelledError, OSError)
        try:
            self._client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"there is no Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            self._client.close()
            raise InputError(f"no worker joined {address} within {WORKER_SECONDS} s") from None
        self.size = len(self._client.nthreads())

    def submit(self, function: Callable[..., object], *arguments: object) -> Any:
        # Dask would look for its own keys in the arguments, and rebuild the containers.
        return self._client.submit(_in_main_thread, _Call(function, arguments), pure=False)

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except self._losses as error:
            raise JoincheckError(f"the cluster at {self._address} lost the work: {error}") from None

    def cancel(self, future: Any) -> None:
        future.release()

    def close(self) -> None:
        with suppress(*self._losses):
            self._client.run(dismiss, on_error="ignore")
        self._client.close()


class _Call:
    def __init__(self, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
        self.function, self.arguments = function, arguments


async def _in_main_thread(call: _Call) -> object:
    """Dask runs a coroutine there, so runs cannot overlap, and the watchdog gets its signals."""
    return call.function(*call.arguments)
