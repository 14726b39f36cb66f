"""The package's own schemas, and writing files whole or not at all."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from joincheck.errors import InputError
from joincheck_reference.values import Json

StrPath = str | os.PathLike[str]

LINE_LENGTH = 100


def schema_document(name: str) -> Json:
    return json.loads((files("joincheck") / "schemas" / f"{name}.schema.json").read_bytes())


def format_json(value: Json, indent: str = "", used: int = 0) -> str:
    """Like `json.dumps(indent=2)`, but whatever fits on one line stays on it."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(indent) + used + len(flat) < LINE_LENGTH or not isinstance(value, dict | list):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        labelled = [(f"{json.dumps(key, ensure_ascii=False)}: ", v) for key, v in value.items()]
    else:
        labelled = [("", item) for item in value]
    lines = [inner + label + format_json(item, inner, len(label)) for label, item in labelled]
    return "\n".join([flat[0], ",\n".join(lines), indent + flat[-1]])


def write_json(path: Path, value: Json) -> None:
    write_text(path, format_json(value) + "\n")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    with _writing(path):
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a pipe or a device cannot be replaced
        else:
            _replace(Path(os.path.realpath(path)), content)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """For reading a file and writing it back. The lock is kept out of the user's folder."""
    from filelock import FileLock

    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    with _writing(path), FileLock(Path(tempfile.gettempdir(), f"joincheck-{name}.lock")):
        yield


def _replace(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # No other writer has this name, and no reader takes it for a case if a kill leaves it behind.
    draft = target.with_name(f".joincheck-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # the file is new, or its file system has no modes
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk only now
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
