"""Applies every supported property to the runs of one case."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from joincheck.features import FEATURES
from joincheck.judging.observe import Run
from joincheck.judging.outcome import Outcome
from joincheck.judging.twins import Twin
from joincheck.properties import PROPERTIES
from joincheck.properties.base import TIMELINE_FAULTS, UPSET, Finding, Property, Violation
from joincheck.running.history import Finish
from joincheck.setting import Promises, Setting


class Failure(NamedTuple):
    property: str
    violation: Violation
    runs: tuple[Run, ...]
    borrowed: bool = False
    """Another property found it, in a run with this one's disturbance."""


class _Panel:
    """The properties that an executor can be judged on, by the hooks that they implement."""

    def __init__(self, promises: Promises, used: frozenset[str]) -> None:
        barred = {other for name in used for other in FEATURES[name].excludes}
        self.all = [
            each
            for each in sorted(PROPERTIES.values(), key=lambda each: each.feature is None)
            if (each.feature is None or each.feature in used)
            and not (each.needs and each.needs <= barred)
            and each.belongs_to(promises.profile)
            and not each.why_unsupported(promises)
        ]
        self.idle = {p.id for p in PROPERTIES.values() if p.needs and p.needs.isdisjoint(used)}
        self.stopping = self._implementing("stops")
        self.disturbing = self._implementing("disturbance")
        self.timeline = self._implementing("on_timeline")
        self.outcome = self._implementing("on_outcome")
        self.divergence = self._implementing("on_divergence")
        self.comparing = self._implementing("must_agree")

    def _implementing(self, hook: str) -> list[Property]:
        return [p for p in self.all if getattr(type(p), hook) is not getattr(Property, hook)]


_panel = lru_cache(maxsize=256)(_Panel)


class _Agreement:
    """The first run that gave a value, which every run that ends alike must give too."""

    __slots__ = ("order", "property", "run", "value")

    def __init__(self, property: Property, value: Hashable, run: Run, order: list[str]) -> None:
        self.property, self.value, self.run = property, value, run
        self.order = order


class Judge:
    def __init__(self, setting: Setting, twins: Sequence[Twin] = ()) -> None:
        self.setting, self.twins = setting, twins
        self.runs = 0
        self.unjudged = 0
        """Runs that never became idle, or that were still going at the horizon."""
        self.exercised: set[str] = set()
        self.failures: dict[tuple[str, frozenset[str]], Failure] = {}
        """The first failure of each property, for each way in which it could be excused."""
        self.stopped_states: set[bool] = set()
        """For the runs that stopped after a step had started: whether they gave a state."""
        self._panel = _panel(setting.promises, setting.used)
        self._assessed: dict[Hashable, list[_Agreement]] = {}
        self._agreements: dict[Hashable, dict[Hashable, _Agreement]] = {}

    def add(self, run: Run) -> None:
        self.runs += 1
        broken: set[str] = set()
        if run.history.finish in (Finish.RESTLESS, Finish.OVERTAKEN):
            self.unjudged += run.history.finish is Finish.RESTLESS
            return
        if self.setting.problems:
            for each in self._panel.all:
                self._note(each, each.on_invalid_graph(run), broken, run)
            return
        for each in self._panel.stopping:
            run.allow(each.stops(run))
        for each in self._panel.timeline:
            if not broken or not each.yields_to(broken):
                finding = each.on_timeline(run)
                if finding is True:
                    self.exercised.add(each.id)
                elif finding:
                    self._note(each, finding, broken, run)
        for twin in self.twins:
            if UPSET not in broken and (finding := twin.compare(run)):
                self._note(twin.owner, finding, broken, run)
                broken.update(() if finding is True else [UPSET])
        if run.decision is not None:
            self._judge_data(run, broken)
        elif not broken:
            self.unjudged += 1

    def _judge_data(self, run: Run, broken: set[str]) -> None:
        key = run.facts(), frozenset(broken)
        agreements = self._assessed.get(key)
        if agreements is None:
            agreements = self._assessed[key] = self._assess(Outcome(run), broken)
        order = None
        for first in agreements:
            # Agreement means something only once two different orders have been seen.
            if first.property.id not in self.exercised:
                order = order or run.order()
                if order != first.order:
                    self.exercised.add(first.property.id)

    def _assess(self, outcome: Outcome, broken: set[str]) -> list[_Agreement]:
        """Done once for all the runs that have this outcome."""
        run = outcome.run
        if not outcome.released and run.activations:
            self.stopped_states.add(outcome.state is not None)
        for each, finding in self._findings(outcome, broken):
            self._note(each, self._qualified(each, finding, outcome), broken, run)
        agreements, order = [], run.order()
        alike = self._agreements.setdefault(outcome.how_nodes_ended, {})
        for each in self._panel.comparing:
            if not each.yields_to(broken):
                for topic, value in each.must_agree(outcome):
                    if (first := alike.get((each.id, topic))) is None:
                        first = alike[each.id, topic] = _Agreement(each, value, run, order)
                    agreements.append(first)
                    if value != first.value:
                        message = f"{topic} depends on {_difference(first.run, run)}"
                        self._note(each, Violation(message), set(), first.run, run)
        return agreements

    def _findings(self, outcome: Outcome, broken: set[str]) -> Iterator[tuple[Property, Finding]]:
        # Otherwise there is nothing to expect of the data.
        if broken.isdisjoint(TIMELINE_FAULTS) and UPSET not in broken:
            for divergence in outcome.divergences:
                for each in self._panel.divergence:
                    if each.feature and outcome.tampered:
                        continue
                    if violation := each.on_divergence(outcome, divergence):
                        yield each, violation
                        break
        for each in self._panel.outcome:
            if not each.yields_to(broken):
                yield each, each.on_outcome(outcome)

    def _qualified(self, owner: Property, finding: Finding, outcome: Outcome) -> Finding:
        if not isinstance(finding, Violation) or not finding.vague:
            return finding
        others = {p.id for p in self._panel.all if p is not owner and p.could_distort(outcome)}
        return finding._replace(unless=finding.unless | others)

    def _note(self, owner: Property, finding: Finding, broken: set[str], *runs: Run) -> None:
        if finding:
            self.exercised.add(owner.id)
        if isinstance(finding, Violation):
            broken.update([owner.id, UPSET] if owner.feature else [owner.id])
            if owner.feature:  # a fault in a feature that the case does not use explains nothing
                finding = finding._replace(unless=finding.unless - self._panel.idle)
            name, finding = self._attributed(owner, finding, runs)
            failure = Failure(name, finding, runs, borrowed=name != owner.id)
            self.failures.setdefault((name, finding.unless), failure)

    def _attributed(
        self, owner: Property, violation: Violation, runs: tuple[Run, ...]
    ) -> tuple[str, Violation]:
        """What breaks only when a run is disturbed is a failure to withstand that disturbance."""
        disturbing = self._panel.disturbing
        for each in () if owner in disturbing or owner.keeps_its_failures else disturbing:
            for words in filter(None, map(each.disturbance, runs)):
                self.exercised.add(each.id)
                later = disturbing[disturbing.index(each) + 1 :]
                rivals = {
                    p.id
                    for p in later
                    if p.feature != each.feature and any(map(p.disturbance, runs))
                }
                rivals |= self._undisturbed_faults.get(each.id, set()) - {each.id}
                message = f"{words}, {violation.message}"
                return each.id, Violation(message, violation.unless | rivals | {owner.id})
        return owner.id, violation

    @cached_property
    def _undisturbed_faults(self) -> dict[str, set[str]]:
        """For each twin's property: what may be behind any failure that the twin has too."""
        faults = {}
        for owner, run in self.twins:
            judge = Judge(run.setting)
            judge.add(run)
            faults[owner.id] = {each for name, unless in judge.failures for each in (name, *unless)}
        return faults


def _difference(first: Run, second: Run) -> str:
    if first.workers != second.workers:
        return "the schedule or the number of workers"
    if first.order() != second.order():
        return "which step finishes first"
    return "something other than the order in which steps finish"
