"""What a property is: an id, a rule, and one or more hooks that the judge calls."""

import json
from collections.abc import Hashable, Iterable
from typing import ClassVar, NamedTuple

from joincheck.case import Case
from joincheck.judging.observe import Run, Stop
from joincheck.judging.outcome import Divergence, Outcome
from joincheck.setting import Promises, Setting
from joincheck_reference import Profile
from joincheck_reference.paths import ABSENT
from joincheck_reference.values import Json


class Violation(NamedTuple):
    message: str
    unless: frozenset[str] = frozenset()
    """Properties whose fault would look the same. If one fails, it is taken as the root cause."""
    vague: bool = False
    """The data is wrong for no visible reason: add to `unless` whatever `could_distort` it."""


Finding = Violation | bool
"""A violation; `True` if the property was put to the test and held; else `False`."""

TIMELINE_FAULTS = frozenset({"attempts", "dependency-order", "release-gate"})
UPSET = "(a further feature)"
"""Among the broken properties of a run, stands for any that has a `feature`."""


class Property:
    id: ClassVar[str]
    rule: ClassVar[str]
    reason: ClassVar[str]
    """Why the rule is worth keeping. Here and in `fix`, backticks mark code."""
    fix: ClassVar[str]
    """What usually mends an executor that breaks it."""
    needs: ClassVar[frozenset[str]] = frozenset()
    """It is unsupported unless the executor declares one of these features."""
    feature: ClassVar[str | None] = None
    """Set by a `FeatureProperty`."""
    profile: ClassVar[Profile | None] = None
    """The only profile that has it."""
    needs_stopped_state: ClassVar[bool] = False
    """It is unsupported if stopped runs do not return what they committed."""
    needs_every_run: ClassVar[bool] = False
    """It is inconclusive if any run could not be judged."""
    needs_idle_points: ClassVar[bool] = False
    """It relies on knowing when the executor was idle, so real time must confirm its failures."""
    follows: ClassVar[frozenset[str]] = TIMELINE_FAULTS
    """It is not judged on a run that has already broken one of these."""
    keeps_its_failures: ClassVar[bool] = False
    """They are not put down to a `disturbance`."""
    twin_words: ClassVar[tuple[str, str]]
    """How a run of the case went, and how one of its `twin` did."""

    def belongs_to(self, profile: Profile) -> bool:
        return self.profile in (None, profile)

    def why_unsupported(self, promises: Promises) -> str | None:
        if self.needs and self.needs.isdisjoint(promises.features):
            return f"needs {' or '.join(sorted(self.needs))}"
        return None

    def yields_to(self, broken: set[str]) -> bool:
        return UPSET in broken or not broken.isdisjoint(self.follows)

    def stops(self, run: Run) -> Iterable[Stop]:
        """Reasons for which this run may end without a release. Asked before any judging."""
        return ()

    def disturbance(self, run: Run) -> str | None:
        """Words for something in this run that should have made no difference."""
        return None

    def twin(self, setting: Setting) -> Case | None:
        """A case that differs in a way that should not matter. The judge compares the two."""
        return None

    def on_invalid_graph(self, run: Run) -> Finding:
        """The only hook for a graph that should have been refused."""
        return False

    def on_timeline(self, run: Run) -> Finding:
        """Judge the order of events. Called for every run."""
        return False

    def on_divergence(self, outcome: Outcome, divergence: Divergence) -> Violation | None:
        """Claim a piece of wrong data. Properties are asked in order until one does."""
        return None

    def on_outcome(self, outcome: Outcome) -> Finding:
        """Judge the decision and the data. Called once for each distinct outcome."""
        return False

    def must_agree(self, outcome: Outcome) -> Iterable[tuple[str, Hashable]]:
        """Name values that all runs whose nodes end alike must share."""
        return ()

    def could_distort(self, outcome: Outcome) -> bool:
        """Whether a fault in this property could show in this outcome as unexplained data."""
        return False


class FeatureProperty(Property):
    """Judged only on cases that use its feature, and before the core's properties.

    Those then leave alone a run that has broken it, so they need know nothing of the feature.
    """

    feature: ClassVar[str]
    follows = frozenset()

    def __init_subclass__(cls) -> None:
        cls.needs = frozenset({cls.feature} if cls.feature else ())

    def yields_to(self, broken: set[str]) -> bool:
        return not broken.isdisjoint(self.follows)


class DynamicProperty(FeatureProperty):
    """For a feature of docs/dynamic.md, which is itself a disturbance."""

    keeps_its_failures = True


def unless(*names: str) -> frozenset[str]:
    return frozenset(names)


def lookalikes(divergence: Divergence) -> frozenset[str]:
    """The core's properties whose fault could put wrong data in this place."""
    if divergence.reader is None:
        return unless("final-state", "atomic-commit")
    return unless("isolation", "projection")


def show(value: Json) -> str:
    return "nothing" if value is ABSENT else json.dumps(value, ensure_ascii=False)


def describe(divergence: Divergence) -> str:
    path, expected, actual, reader, _ = divergence
    where = "the released state holds" if reader is None else f"{reader.id} received"
    return f"{where} {show(actual)} at {path}, and should have {show(expected)}"
