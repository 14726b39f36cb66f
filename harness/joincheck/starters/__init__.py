"""Working adapters to start from. Each template names its class `Starter`."""

import keyword
import os
import re
import shlex
from importlib.resources import files
from pathlib import Path

from joincheck.errors import InputError
from joincheck.files import write_text

SUFFIXES = {"python": ".py", "node": ".mjs"}
_LANGUAGES = {".py": "python", ".mjs": "node", ".js": "node"}


def write_starter(name: str, language: str | None) -> str:
    """Gives what to tell the user."""
    path = Path(name)
    implied = _LANGUAGES.get(path.suffix.lower())
    if language and implied and language != implied:
        raise InputError(f"{name} is not the name of a {language} file")
    suffix = SUFFIXES[language or implied or "python"]
    stem = path.stem if implied else path.name
    class_name = "".join(word[:1].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", stem))
    if not class_name.isidentifier() or keyword.iskeyword(class_name):
        raise InputError(f"cannot name a class after {name!r}. Try a name such as my_engine.")
    path = path.with_name(stem + suffix)
    template = (files(__package__) / f"starter{suffix}").read_text("utf-8")
    if os.path.lexists(path):
        raise InputError(f"cannot write {path}: File exists")
    write_text(path, template.replace("Starter", class_name))
    command = shlex.join(["joincheck", "run", f"{path}:{class_name}"])
    return f"Wrote {path}. It conforms as it is:\n  {command}\nThen make it call your executor."
