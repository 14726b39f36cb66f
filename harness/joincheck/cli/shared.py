"""What several commands do alike: naming the executor, and writing reports safely."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from joincheck.errors import InputError

if TYPE_CHECKING:
    from joincheck.targets import Target


class Reportable(Protocol):
    def to_json(self) -> object: ...


def one_target(target: str | None, command: str | None) -> "Target":
    from joincheck.targets import Command

    if target is not None and command is None:
        return target
    if target is None and command is not None:
        return Command(command)
    raise InputError("name the executor with either TARGET or --command")


def file_of(target: str | None) -> Path | None:
    return Path(target.rpartition(":")[0]) if target else None


def protect(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, to write one file of the command over another."""
    taken = {each.resolve() for each in inputs if each}
    for output in filter(None, outputs):
        if output.resolve() in taken and (output.is_file() or not output.exists()):
            raise InputError(f"{output}: the report would overwrite another file of this command")
        taken.add(output.resolve())


def publish(show: Callable[[], None], *files: tuple[Path | None, Callable[[], str]]) -> None:
    """Print, and write each file that was asked for. One that fails does not cost the others."""
    from joincheck.files import write_text

    def write(path: Path, render: Callable[[], str]) -> None:
        write_text(path, render())

    with ExitStack() as afterwards:
        for path, render in files:
            if path:
                afterwards.callback(write, path, render)
        show()


def as_json(result: Reportable) -> Callable[[], str]:
    from joincheck.files import format_json

    return lambda: format_json(result.to_json()) + "\n"
