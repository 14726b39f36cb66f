"""Makes the next import of some source files a fresh one, with one of them changed.

Nothing is written to disk. Modules that are loaded already stay in use by those that imported
them, so the judge keeps its pristine interpreter even when the reference is what is mutated.
"""

import sys
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple


class Patch(NamedTuple):
    files: frozenset[Path]
    changed: Path | None = None
    source: str = ""

    def install(self) -> None:
        sys.dont_write_bytecode = True
        self._forget_modules()
        get_code = SourceFileLoader.get_code

        def get_patched_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            path = Path(loader.path).resolve()
            if path not in self.files:
                return get_code(loader, fullname)
            return _compiled(path, self.source) if path == self.changed else unchanged_code(path)

        loader_class: Any = SourceFileLoader
        loader_class.get_code = get_patched_code

    def _forget_modules(self) -> None:
        names = tuple({path.name for path in self.files})
        for name, module in list(sys.modules.items()):
            file = vars(module).get("__file__") if hasattr(module, "__dict__") else None
            if file and file.endswith(names) and Path(file).resolve() in self.files:
                # Its package holds on to its classes. Only the harness must not load twice.
                package = name.partition(".")[0]
                family = [each for each in sys.modules if each.partition(".")[0] == package]
                for each in [name] if package == "joincheck" else family:
                    sys.modules.pop(each, None)


@cache
def unchanged_code(path: Path) -> CodeType:
    return _compiled(path, path.read_bytes())


def _compiled(path: Path, source: str | bytes) -> CodeType:
    return compile(source, label(path), "exec", dont_inherit=True)


def label(path: Path) -> str:
    """The file name that fresh code carries, which tells it from the judge's copy."""
    return f"{path.parent}/./{path.name}"
