"""Reads users' JSON, YAML and TOML as plain data, within limits, and writes it back."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from joincheck.documents.document import Document, Place, Position, Unreadable
from joincheck.documents.jsontext import JsonDocument
from joincheck.documents.limits import MAX_BYTES, MAX_TOML_BYTES, too_large
from joincheck.errors import InputError
from joincheck.files import StrPath, format_json, write_text
from joincheck_reference.values import Json, freeze

__all__ = [
    "Document",
    "Place",
    "Position",
    "as_data",
    "files_in",
    "read_document",
    "read_toml",
    "write_document",
]

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (".json", *YAML_SUFFIXES)


def read_document(path: Path, limit: int = MAX_BYTES) -> Document:
    """YAML if the name says so, and otherwise JSON."""
    with _refusing(path):
        return _parsed(_read_text(path, limit), path)


def read_toml(path: Path) -> dict[str, Json]:
    from joincheck.documents.tomltext import toml_data

    with _refusing(path):
        return toml_data(_read_text(path, MAX_TOML_BYTES))


def write_document(path: Path, data: dict[str, Json]) -> None:
    """For a file that people edit too. It is never replaced by one that cannot be read again."""
    with _refusing(path):
        if _is_yaml(path):
            from joincheck.documents.yamlwriting import yaml_text

            text = yaml_text(data, _read_text(path) if path.exists() else "")
        else:
            text = format_json(data) + "\n"
    try:
        _parsed(_decoded(text.encode(), MAX_BYTES), path)
    except Unreadable as error:
        raise InputError(f"cannot write {path}, as it would be refused: {error.cause}") from None
    write_text(path, text)


def as_data(value: object, source: str) -> Json:
    """What a file would hold, for a value that was built in Python."""
    try:
        text = json.dumps(value, allow_nan=False, default=_as_dict)
        data = JsonDocument(text).data
        freeze(value)  # `json.dumps` would turn the key 1 into "1"
    except Unreadable as error:
        raise InputError(f"{source}: {error.cause}") from None
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{source}: not JSON data: {error}") from None
    return data


def files_in(paths: Iterable[StrPath]) -> list[Path]:
    """A folder stands for the JSON and YAML files in and below it."""
    files: list[Path] = []
    for path in map(Path, paths):
        found = sorted(filter(_is_document, path.rglob("*"))) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: holds no .json, .yaml or .yml file")
        files += found
    return files


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.is_dir()


def _as_dict(value: object) -> Json:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except Unreadable as error:
        raise InputError(error.about(path)) from None


def _parsed(text: str, path: Path) -> Document:
    if not _is_yaml(path):
        return JsonDocument(text)
    from joincheck.documents.yamltext import YamlDocument  # most runs read JSON alone

    return YamlDocument(text)


def _read_text(path: Path, limit: int = MAX_BYTES) -> str:
    with path.open("rb") as file:
        return _decoded(file.read(limit + 1), limit)


def _decoded(raw: bytes, limit: int) -> str:
    if len(raw) > limit:
        raise Unreadable(too_large(limit))
    encoding = json.detect_encoding(raw)
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise Unreadable("not UTF-8 or UTF-16 text", Position.after(before)) from None
