"""Mutants of Python source, made by mutmut's operators."""

import difflib
import tempfile
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import chdir
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from joincheck.errors import InputError

MAX_SOURCE_BYTES = 500_000


class SourceMutant(NamedTuple):
    file: Path
    function: str
    """Its qualified name."""
    source: str
    change: str
    """The changed lines, as `before => after`. No edit elsewhere alters it."""
    diff: str
    line: int
    """The first that differs."""

    @property
    def name(self) -> str:
        return f"{self.file.name}: {self.function}: {self.change}"


def python_files(paths: Iterable[Path]) -> frozenset[Path]:
    found: set[Path] = set()
    for path in paths:
        files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
        if not files or files[0].suffix != ".py":
            raise InputError(f"{path}: holds no Python source")
        # A virtual environment inside a project is not the project's code.
        found.update(f.resolve() for f in files if "site-packages" not in f.relative_to(path).parts)
    return frozenset(found)


def mutants_of(file: Path) -> Iterator[SourceMutant]:
    # Imported here, because they are slow to load and the other sets fork more cheaply without.
    import libcst
    from mutmut.mutation.file_mutation import create_mutations

    if file.stat().st_size > MAX_SOURCE_BYTES:
        raise InputError(f"{file}: larger than the limit of {MAX_SOURCE_BYTES:,} bytes")
    with tokenize.open(file) as text:
        original = text.read()
    # mutmut reads its settings from the working directory, and the user's must not apply.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("setup.cfg").write_text("[mutmut]\nsource_paths = src\n")
        found: Any = create_mutations(file.name, original)
    module, mutations, *_ = found
    names = {}
    for statement in module.body:
        is_class = isinstance(statement, libcst.ClassDef)
        for each in statement.body.body if is_class else [statement]:
            if isinstance(each, libcst.FunctionDef):
                names[each] = f"{statement.name.value}." * is_class + each.name.value
    for mutation in mutations:
        if function := names.get(mutation.contained_by_top_level_function):
            source = module.deep_replace(mutation.original_node, mutation.mutated_node).code
            yield SourceMutant(file, function, source, *_compare(original, source, file.name))


def _compare(original: str, mutated: str, name: str) -> tuple[str, str, int]:
    texts = original.splitlines(), mutated.splitlines()
    diff = list(difflib.unified_diff(*texts, name, name, n=1, lineterm=""))
    before, after = (
        " ".join(word for line in diff[2:] if line[0] == sign for word in line[1:].split())
        for sign in "-+"
    )
    line = next(n for n, (old, new) in enumerate(zip_longest(*texts), 1) if old != new)
    return f"{before} => {after}", "\n".join(diff), line
