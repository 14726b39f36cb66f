"""Reads users' JSON and YAML as plain data, within limits, and writes it back."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from joincheck.documents.document import MAX_BYTES, Document, Place, Position, Unreadable
from joincheck.documents.jsontext import JsonDocument
from joincheck.errors import InputError
from joincheck.files import StrPath, write_json, write_text
from joincheck_reference.values import Json, freeze

__all__ = [
    "Document",
    "Place",
    "Position",
    "as_data",
    "files_in",
    "read_document",
    "write_document",
]

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (".json", *YAML_SUFFIXES)


def read_document(path: Path) -> Document:
    """YAML if the name says so, and otherwise JSON."""
    try:
        text = _read_text(path)
        if path.suffix.lower() not in YAML_SUFFIXES:
            return JsonDocument(text)
        from joincheck.documents.yamltext import YamlDocument  # most runs read JSON alone

        return YamlDocument(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except Unreadable as error:
        raise InputError(error.about(path)) from None


def write_document(path: Path, data: dict[str, Json]) -> None:
    """For a file that people edit too, and that `read_document` has accepted if it is there."""
    if path.suffix.lower() not in YAML_SUFFIXES:
        return write_json(path, data)
    from joincheck.documents.yamlwriting import yaml_text

    return write_text(path, yaml_text(data, _read_text(path) if path.exists() else ""))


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


def _read_text(path: Path) -> str:
    with path.open("rb") as file:
        raw = file.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise Unreadable(f"larger than the limit of {MAX_BYTES:,} bytes")
    encoding = json.detect_encoding(raw)
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise Unreadable("not UTF-8 or UTF-16 text", Position.after(before)) from None
