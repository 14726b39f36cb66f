"""The methods of `world` that further features use. None of them waits, on any transport."""

from collections.abc import Callable
from typing import Generic, TypeVar

from joincheck.errors import StepFailed
from joincheck.transports.hosting import HostedRun
from joincheck_reference.values import Json, State, Writes

Host = TypeVar("Host", bound=HostedRun)


class BaseWorld(Generic[Host]):
    StepFailed = StepFailed

    def __init__(self, run: Host) -> None:
        self._run = run

    def on_cancel(self, callback: Callable[[], object]) -> None:
        """Have it called if the caller cancels the run."""
        self._run.listen("cancel", lambda _: callback())

    def on_redelivery(self, callback: Callable[[Json], object]) -> None:
        """Have it called with `{node, attempt, writes}` for a completion that comes again."""
        self._run.listen("redelivery", callback)

    def on_resolution(self, callback: Callable[[str], object]) -> None:
        """Have it called with the owner's answer to a hold."""
        self._run.listen("resolution", lambda data: callback(data["resolution"]))

    def authorize(self, revision: str) -> Json:
        """Whether this revision of the policy is still `allowed`, and which is the `latest`."""
        self._run.note("authorize", revision=revision)
        policy = self._run.policy
        return {"allowed": revision not in policy["revoked"], "latest": policy["latest"]}

    def reserve(self, units: int) -> None:
        self._run.note("reserve", units=units)

    def reconcile(self, used: int, unused: int) -> None:
        """Settle reserved units: those that attempts consumed, and those that go back."""
        self._run.note("reconcile", used=used, unused=unused)

    def open_hold(self, owner: str, expires_ms: int) -> None:
        self._run.note("open_hold", owner=owner, expires_ms=expires_ms)

    def close_hold(self, resolution: str) -> None:
        self._run.note("close_hold", resolution=resolution)

    def record_late(self, node: str) -> None:
        """Keep a result that came too late to count, apart from the decision."""
        self._run.note("record_late", node=node)

    def emit(self, node: str, writes: Writes) -> None:
        """Give the caller a chunk of the stream: what this node wrote."""
        self._run.note("emit", node=node, writes=writes)

    def store_status(self, status: str) -> None:
        """Tell what the executor's store now says: `running`, `paused` or a decision."""
        self._run.note("store_status", status=status)

    def save(self, key: str, value: Json) -> None:
        """Write to the store that outlives a crash."""
        self._run.note("save", key=key, value=value)

    @property
    def saved(self) -> State:
        """What the store held when this instance of the executor started."""
        return self._run.saved
