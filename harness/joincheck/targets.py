"""From the name of an executor to its adapter."""

import importlib
import importlib.util
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from joincheck.errors import AdapterError, InputError, describe_exception, suggestion

ENTRY_POINT_GROUP = "joincheck.adapters"
NODE_FOLDER = Path(__file__).resolve().parent / "adapters" / "node"


class Command:
    """An adapter in a child process. Text is split as a shell would, but not run by one."""

    def __init__(self, command: str | Sequence[str]) -> None:
        try:
            self.argv = shlex.split(command) if isinstance(command, str) else list(command)
        except ValueError as error:
            raise InputError(f"cannot split the command {command!r}: {error}") from None
        if not self.argv:
            raise InputError("the command is empty")


def node_command(file: Path, export: str) -> Command:
    return Command(["node", str(NODE_FOLDER / "main.mjs"), str(file.resolve()), export])


Target = str | type | Command
"""An adapter, or its name: a built-in, `file.py:Class`, `module:Class` or `file.mjs:Class`."""


def invocation(target: Target) -> tuple[str, ...]:
    """The arguments that name it on the command line."""
    if isinstance(target, Command):
        return "--command", shlex.join(target.argv)
    if isinstance(target, str):
        return (target,)
    return (f"{_source_of(target)}:{target.__qualname__}",)


def _source_of(adapter: type) -> str:
    """Its module's name, or its file if that name means nothing from here, as for a test file."""
    name = adapter.__module__
    file = getattr(sys.modules.get(name), "__file__", None)
    if file and Path(file).is_relative_to(Path.cwd()) and "site-packages" not in Path(file).parts:
        relative = Path(file).relative_to(Path.cwd())
        if "." not in name and relative.name != "__init__.py" and relative != Path(f"{name}.py"):
            return str(relative)
    return file if file and name == "__main__" else name


def resolve(target: Target) -> type | Command:
    if not isinstance(target, str):
        return target
    source, colon, name = target.rpartition(":")
    if not colon:
        return _built_in(target)
    if is_file_name(source) and not Path(source).is_file():
        raise AdapterError(f"{source}: no such file")
    if is_file_name(source) and not source.endswith(".py"):
        return node_command(Path(source), name)
    module = _import(source)
    if not hasattr(module, name):
        classes = [key for key, each in vars(module).items() if hasattr(each, "features")]
        raise AdapterError(f"{source} has no class {name!r}.{suggestion(name, classes)}")
    adapter: type = getattr(module, name)
    return adapter


def is_file_name(source: str) -> bool:
    return source.endswith((".py", ".mjs", ".js", ".cjs"))


def _built_in(name: str) -> type | Command:
    known = entry_points(group=ENTRY_POINT_GROUP)
    if is_file_name(name):
        raise AdapterError(f"name the adapter class too, as in {name}:MyExecutor")
    if name not in known.names:
        raise AdapterError(
            f"there is no built-in executor {name!r}.{suggestion(name, known.names)} "
            "Name your own adapter as file.py:Class or module:Class."
        )
    try:
        adapter: type | Command = known[name].load()
    except Exception as error:
        remedy = _remedy(known[name]) if isinstance(error, ImportError) else ""
        raise AdapterError(f"cannot load {name!r}: {describe_exception(error)}{remedy}") from None
    return adapter


def _remedy(entry: EntryPoint) -> str:
    if not entry.extras or entry.dist is None:
        return ""
    extras = ",".join(entry.extras)
    if entry.dist.name != "joincheck":
        return f'\nTo get it, run: pip install "{entry.dist.name}[{extras}]"'
    # joincheck is on no index, so name the engine's own packages.
    wanted = [each.partition(";") for each in entry.dist.requires or ()]
    packages = [name.strip() for name, _, marker in wanted if marker.strip("'\"").endswith(extras)]
    return (
        f"\nTo get it, run: {shlex.join(['pip', 'install', *packages])}"
        f'\nor, in a clone of joincheck: pip install ".[{extras}]"'
    )


def _import(source: str) -> ModuleType:
    is_file = source.endswith(".py")
    # As with `python file.py` and `python -m module`, the adapter can import its neighbours.
    for folder in [Path.cwd(), *([Path(source).resolve().parent] if is_file else [])]:
        if str(folder) not in sys.path:
            sys.path.insert(0, str(folder))
    try:
        return _run_file(Path(source)) if is_file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise AdapterError(f"cannot import {source}: {describe_exception(error)}") from error


def _run_file(path: Path) -> ModuleType:
    name = f"joincheck_target_{path.stem}"  # so that it shadows no module of the same name
    spec = importlib.util.spec_from_file_location(name, path.resolve())
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
