"""What was asked for, as data. Any process that has it arrives at the same numbered cases."""

from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from typing import NamedTuple

from joincheck.casefile import CaseFile
from joincheck.effort import Effort
from joincheck.errors import InputError
from joincheck.identity import Identity
from joincheck.targets import Target
from joincheck_reference import Graph
from joincheck_reference.values import Json, freeze

Terms = dict[str, Json]
"""All that the parts of one job must have in common, by names that an error can give."""


@dataclass(frozen=True)
class Job:
    target: Target
    patience: float
    seed: int
    effort: Effort
    only: tuple[str, ...]
    directed: bool
    corpus: tuple[tuple[str, CaseFile], ...]
    graph: tuple[str, Graph] | None
    """This and the corpus come with the names that errors should give them."""
    real_time: bool = False


class Outline(NamedTuple):
    """What a job comes to, for the executor that it names."""

    executor: Identity
    total: int
    terms: Terms


def outline_of(job: Job, executor: Identity, total: int) -> Outline:
    given = [each.to_json() for _, each in job.corpus], job.graph and job.graph[1].to_json()
    promises = executor.promises
    terms = {
        "joincheck": version("joincheck"),
        "hypothesis": version("hypothesis"),
        "executor": list(executor.invocation),
        "executor version": executor.version,
        "transport": executor.transport,
        "features": sorted(promises.features),
        "profile": promises.profile.value,
        "shared state": promises.shared_state,
        "seed": job.seed,
        "orders": job.effort.order_count(promises.slow),
        "directed": job.directed,
        "only": sorted(job.only),
        "corpus and graph": sha256(freeze(given)).hexdigest()[:16],
        "cases": total,
    }
    return Outline(executor, total, terms)


def require_same(ours: Terms, theirs: Terms, who: str, than: str) -> None:
    for name in (name for name in ours if ours[name] != theirs.get(name)):
        raise InputError(
            f"{who} differs from {than} in {name}: {theirs.get(name)}, not {ours[name]}"
        )
