"""What all runs of one case on one executor have in common."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import orjson

from joincheck.calls import Calls, calls_of
from joincheck.case import Answer, Case
from joincheck.fairness import unsettled_overlaps
from joincheck.features import DYNAMIC, features_used
from joincheck.forms import Forms, resolved
from joincheck_reference import Node, Plan, Profile, problems
from joincheck_reference.admission import shape
from joincheck_reference.overlaps import Overlaps
from joincheck_reference.values import Json


class Promises(NamedTuple):
    """What an executor declares about itself."""

    features: frozenset[str]
    profile: Profile = Profile.FAIL_CLOSED
    shared_state: bool = True
    """False if values travel only on edges, so that a conflict cannot even be expressed."""
    forms: Forms = ()
    apart: frozenset[frozenset[str]] = frozenset()
    """Features that it has, but not together."""
    slow: bool = False
    """Each run is costly, so by default a case gets fewer."""


class Setting:
    def __init__(self, case: Case, promises: Promises) -> None:
        self.case = case
        self.promises = promises
        self.features, self.profile = promises.features, promises.profile
        flaws = list(problems(case.graph))
        self.used = features_used(case, flaws)
        document = case.document(self.features)
        document.pop("forms", None)
        document |= {"forms": resolved(case, promises.forms)} if promises.forms else {}
        self._graph = orjson.dumps(document)
        self.problems = shape.problems(document) if "schema" in self.features else []
        self.problems += flaws
        self.is_dynamic = not self.problems and not self.used.isdisjoint(DYNAMIC)
        static = Calls({node.id: node for node in case.graph.nodes}, dict(case.steps))
        self.steps, self.scripts, self.other = calls_of(case) if self.is_dynamic else static
        """By the names that an executor calls."""

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """With a node for each lap of a loop."""
        return self.steps if self.problems else self.plan.nodes

    @cached_property
    def plan(self) -> Plan:
        """Only a graph without `problems` has one."""
        return Plan(self.case.graph)

    @cached_property
    def state_keys(self) -> set[str]:
        return set(self.case.state_keys())

    @property
    def overlaps(self) -> Overlaps:
        return self.plan.overlaps()

    @cached_property
    def waited_for(self) -> list[Node]:
        return [node for node in self.plan.order if node.wait]

    @cached_property
    def widths(self) -> Counter[int]:
        """How many waited-for nodes each depth has."""
        return Counter(self.plan.depth[node.id] for node in self.waited_for)

    @cached_property
    def has_detached(self) -> bool:
        return len(self.waited_for) < len(self.nodes)

    @cached_property
    def has_timeouts(self) -> bool:
        return not self.used.isdisjoint({"timeouts", "deadline"})

    @cached_property
    def can_skip(self) -> bool:
        return not self.problems and not self.used.isdisjoint(
            {"conditions", "loops", "map", "handlers"}
        )

    def answer(self, node: str, number: int, inputs: bytes) -> Answer:
        """What a step does on its call of this number. A script takes no notice of the inputs."""
        answers = self.scripts[node]
        return answers[number - 1] if number < len(answers) else answers[-1]

    def graph_for_adapter(self, max_parallel: int | None) -> Json:
        graph = orjson.loads(self._graph)
        if max_parallel != self.case.graph.max_parallel:
            graph["max_parallel"] = max_parallel
        return graph

    def misfit(self) -> str | None:
        """Why this executor cannot fairly be judged on this case, if it cannot."""
        if missing := self.used - self.features:
            return f"it uses {', '.join(sorted(missing))}, which the adapter does not declare"
        for together in (each for each in self.promises.apart if each <= self.used):
            return f"it uses {' and '.join(sorted(together))}, which the adapter keeps apart"
        if self.problems:
            return None
        if self.plan.conflicts and not self.promises.shared_state:
            return "it has a conflict, and the executor has no shared state"
        for pair in unsettled_overlaps(self.plan, self.profile):
            return (
                f"{pair.outer.id!r} and {pair.inner.id!r} both write "
                f"{pair.inner_path!r}, and {self.profile} only orders siblings"
            )
        return None
