"""A project's settings: `[tool.joincheck]` in the nearest `pyproject.toml`."""

import os
import sys
from pathlib import Path
from typing import Any

from joincheck.defaults import DEFAULT_FOLDER
from joincheck.documents import read_toml
from joincheck.documents.shape import refuse
from joincheck.errors import InputError, suggestion
from joincheck.files import schema_document
from joincheck.targets import Command, Target, is_file_name
from joincheck_reference.schemas import Schema

SETTINGS_SCHEMA = Schema(schema_document("settings"))
REPORTS = ("json", "junit", "markdown", "html")
_PATHS = ("graph", "corpus", "save_to", "baseline", *REPORTS)
_COUNTS = {"cases", "orders", "seed", "jobs"}

Settings = dict[str, Any]
"""The arguments of `check`, and a file for each of `REPORTS`. What is not set is absent."""


def nearest_project(start: Path) -> Path | None:
    """The folder of the nearest `pyproject.toml`."""
    folders = (start.absolute(), *start.absolute().parents)
    return next((each for each in folders if (each / "pyproject.toml").is_file()), None)


def settings_of(project: Path | None) -> Settings:
    if project is None or not (table := _table(_near(project / "pyproject.toml"))):
        return {}
    settings = {name.replace("-", "_"): value for name, value in table.items()}
    settings |= {name: int(settings[name]) for name in settings.keys() & _COUNTS}  # 1e3 is a float
    if isinstance(settings.get("corpus"), str):
        settings["corpus"] = [settings["corpus"]]
    if "command" in settings:
        settings["target"] = Command(settings.pop("command"))
    elif "target" in settings:
        settings["target"] = _anchored_target(settings["target"], project)
    return anchored({"save_to": DEFAULT_FOLDER} | settings, project)


def anchored(settings: Settings, folder: Path) -> Settings:
    """With each path taken to start from that folder."""

    def anchor(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(anchor, value))
        return _near(folder / value) if isinstance(value, str | os.PathLike) else value

    return settings | {name: anchor(settings[name]) for name in _PATHS if name in settings}


def overridden(settings: Settings, **given: Any) -> Settings:
    """`None` is not given. A preset also overrides the numbers that it stands for."""
    given = {name: value for name, value in given.items() if value is not None}
    dropped = ("cases", "orders") if "preset" in given else ()
    return {name: value for name, value in settings.items() if name not in dropped} | given


def _near(path: Path) -> Path:
    """As someone would type it from here."""
    return Path(os.path.relpath(path)) if path.anchor == Path.cwd().anchor else path


def _anchored_target(target: str, project: Path) -> Target:
    source, colon, name = target.rpartition(":")
    if colon and is_file_name(source):
        return f"{_near(project / source)}:{name}"
    sys.path.append(str(project))  # so that its module is found from a folder below, too
    return target


def _table(file: Path) -> dict[str, Any]:
    tool = read_toml(file).get("tool")
    table = tool.get("joincheck", {}) if isinstance(tool, dict) else {}
    source, known = f"{file}: [tool.joincheck]", SETTINGS_SCHEMA.document["properties"]
    unknown = [name for name in table if name not in known] if isinstance(table, dict) else []
    refuse(source, (f"unknown key {n!r}.{suggestion(n.lower(), known)}" for n in unknown))
    refuse(source, SETTINGS_SCHEMA.errors(table))
    if "target" in table and "command" in table:
        raise InputError(f"{source}: give either target or command")
    return dict(table)
