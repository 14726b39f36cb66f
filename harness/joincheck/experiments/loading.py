"""From a file, a folder or the name of a shipped study to its corpora."""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path

from joincheck.corpus import DIRECTED
from joincheck.documents import YAML_SUFFIXES, files_in, read_document
from joincheck.documents.shape import MAX_ERRORS_SHOWN
from joincheck.errors import InputError, suggestion
from joincheck.experiments.entries import Entry
from joincheck.experiments.model import Corpus, Kind
from joincheck.experiments.workflows import read_workflow
from joincheck.files import schema_document
from joincheck.targets import ENTRY_POINT_GROUP
from joincheck.validating.shape import flaws_in
from joincheck_reference.schemas import Schema

EXPERIMENT_VERSION = 1
EXPERIMENT_SCHEMA = Schema(schema_document("experiment"))
SHIPPED = DIRECTED.with_name("experiments")

DEFAULT_TRIALS, DEFAULT_FAULT_TRIALS = 12, 4
MAX_CORPORA, MAX_WORKFLOWS, MAX_CONDITIONS = 20, 1000, 12
MAX_RUNS = 200_000
"""Of one corpus on one executor."""


def load_corpora(where: str) -> list[Corpus]:
    path = _located(where)
    folder = path if path.is_dir() else path.parent
    parts: defaultdict[str, list[Entry]] = defaultdict(list)
    for root in map(_read, _files(path)):
        own_name = root.file.relative_to(folder).with_suffix("").as_posix()
        parts[root["corpus"].value or own_name].append(root)
    if len(parts) > MAX_CORPORA:
        raise InputError(
            f"{where}: holds {len(parts)} corpora, and the limit is {MAX_CORPORA}. "
            "Files that give the same `corpus` name form one."
        )
    return [_corpus(name, roots) for name, roots in parts.items()]


def narrowed(
    corpora: list[Corpus], workflows: Collection[str], trials: int | None, fault_trials: int | None
) -> list[Corpus]:
    """As the command line wants them."""
    known = {each.name for corpus in corpora for each in corpus.workflows}
    for name in (name for name in workflows if name not in known):
        raise InputError(f"there is no workflow {name!r}.{suggestion(name, known)}")
    chosen = [
        replace(
            corpus,
            workflows=tuple(w for w in corpus.workflows if not workflows or w.name in workflows),
            trials=corpus.trials if trials is None else trials,
            fault_trials=corpus.fault_trials if fault_trials is None else fault_trials,
        )
        for corpus in corpora
    ]
    for corpus in (each for each in chosen if each.runs > MAX_RUNS):
        raise InputError(
            f"{corpus.name}: its workflows, conditions and trials make {corpus.runs:,} runs for "
            f"each executor, and the limit is {MAX_RUNS:,}. Lower --trials."
        )
    return [each for each in chosen if each.workflows]


def _located(where: str) -> Path:
    shipped = {each.name: each for each in SHIPPED.iterdir()}
    if os.path.lexists(where):
        return Path(where)
    if where in shipped:
        return shipped[where]
    raise InputError(f"{where}: no such file, folder or shipped study ({', '.join(shipped)})")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # JSON in a folder is more likely to be the report of an earlier run.
    if files := [each for each in files_in([path]) if each.suffix.lower() in YAML_SUFFIXES]:
        return files
    raise InputError(f"{path}: holds no .yaml or .yml file")


def _read(file: Path) -> Entry:
    try:
        document = read_document(file)
    except InputError as error:
        if "not a list or a mapping" not in str(error):  # which is how YAML reads {{ x }}
            raise
        raise InputError(f"{error}. Put a {{{{ ... }}}} in quotes.") from None
    root = Entry(file, document, document.data)
    version = root["version"].value if isinstance(root.value, dict) else None
    if isinstance(version, int) and version > EXPERIMENT_VERSION:
        root["version"].refuse(
            f"{version} needs a newer joincheck; this reads {EXPERIMENT_VERSION}"
        )
    if flaws := flaws_in(root.value, EXPERIMENT_SCHEMA)[:MAX_ERRORS_SHOWN]:
        raise InputError("\n".join(f"{root.origin_of(f.place)}: {f.message}" for f in flaws))
    return root


def _corpus(name: str, roots: list[Entry]) -> Corpus:
    kind = _agreed(roots, "kind", "Constructed and field workflows are never pooled.")
    about, executors, trials, fault_trials, conditions = (
        _agreed(roots, key, "Give it in one file only.")
        for key in ("about", "executors", "trials", "fault_trials", "conditions")
    )
    if conditions.value is None:
        conditions.refuse(
            f"no file of the corpus {name!r} lists any. If one does, name its folder."
        )
    conditions.require_count(MAX_CONDITIONS)
    built_in = entry_points(group=ENTRY_POINT_GROUP).names
    for each in (each for each in executors if each.value not in built_in):
        each.refuse(
            f"{each.value!r} is not a built-in executor.{suggestion(each.value, built_in)} "
            "A file cannot name code to run: give your own adapter on the command line."
        )
    workflows = _workflows(name, roots)
    return Corpus(
        name,
        Kind(kind.value),
        about.value or "",
        tuple(root.file for root in roots),
        tuple(executors.value or ("reference",)),
        int(trials.value or DEFAULT_TRIALS),
        DEFAULT_FAULT_TRIALS if fault_trials.value is None else int(fault_trials.value),
        {key: each.value or "" for key, each in conditions.items()},
        tuple(read_workflow(key, each, conditions.value) for key, each in workflows.items()),
    )


def _agreed(roots: list[Entry], key: str, advice: str) -> Entry:
    """A setting of the corpus, which any of its files may give."""
    first, *others = [root[key] for root in roots if key in root.value] or [roots[0][key]]
    for other in (each for each in others if each.value != first.value):
        other.refuse(f"differs from {first.origin}, in the same corpus. {advice}")
    return first


def _workflows(corpus: str, roots: list[Entry]) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for name, entry in (each for root in roots for each in root["workflows"].items()):
        if name in found:
            entry.refuse(f"the corpus has this workflow already, at {found[name].origin}")
        found[name] = entry
    if not 1 <= len(found) <= MAX_WORKFLOWS:
        roots[0]["workflows"].refuse(
            f"the corpus {corpus!r} must have from 1 to {MAX_WORKFLOWS:,}, not {len(found):,}"
        )
    return found
