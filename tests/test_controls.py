"""No correct executor is accused, and no property passes without being exercised."""

import asyncio

import pytest

from controls import CONTROLS
from helpers import STARTER, verdicts
from joincheck import Verdict, check
from joincheck.features import FEATURES
from joincheck.properties import PROPERTIES
from joincheck_mutants.independent import Control
from joincheck_reference import ReferenceExecutor
from joincheck_reference.executor.core import CoreExecutor

CORE = CoreExecutor.features
FURTHER = {name for name, each in PROPERTIES.items() if each.needs and each.needs.isdisjoint(CORE)}


def not_passed(report):
    """Of the properties that its features call for."""
    further = {name for name in FURTHER if PROPERTIES[name].needs.isdisjoint(report.features)}
    return {k: v for k, v in verdicts(report).items() if v is not Verdict.PASS and k not in further}


@pytest.mark.parametrize("executor", ["reference", "reference-ordered", Control, *CONTROLS])
def test_a_correct_executor_passes_every_property(executor):
    report = check(executor, cases=10, orders=6, seed=7)
    assert not_passed(report) == {}
    assert report.unjudged_runs == 0


def test_the_reference_declares_every_feature():
    assert ReferenceExecutor.features == FEATURES.keys()


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_alone_is_enough_to_exercise_what_needs_it(feature):
    class OneFeature(ReferenceExecutor):
        features = {feature, FEATURES[feature].requires or feature}

    assert set(verdicts(check(OneFeature, cases=0, orders=6)).values()) == {"pass", "unsupported"}


def test_undeclared_features_are_unsupported():
    report = check(STARTER, cases=0)
    assert set(verdicts(report).values()) == {"pass", "unsupported"}
    assert set(report.with_verdict(Verdict.UNSUPPORTED)) == FURTHER | {
        *("admission", "attempts", "max-parallel", "prompt-release", "conflict-nested"),
        *("reducer-order", "postconditions", "projection"),
    }


def test_one_order_cannot_show_a_stable_hash():
    class Serial(CoreExecutor):
        features = set()

        def make_slots(self):
            return asyncio.Lock()

    assert verdicts(check(Serial, cases=0))["stable-hash"] is Verdict.INCONCLUSIVE


def test_a_detached_step_that_never_starts_shows_nothing():
    class SkipsDetached(CoreExecutor):
        async def activate(self, node):
            if node.wait:
                await super().activate(node)

    assert not_passed(check(SkipsDetached, cases=10)) == {"prompt-release": Verdict.INCONCLUSIVE}


def test_without_a_stopped_state_or_a_cause_those_properties_do_not_pass():
    class Terse(CoreExecutor):
        def committed(self):
            return None

        def cause(self):
            return None

    assert not_passed(check(Terse, cases=10)) == {
        "atomic-commit": Verdict.UNSUPPORTED,
        "group-commit": Verdict.UNSUPPORTED,
        "stable-cause": Verdict.INCONCLUSIVE,
    }


def test_an_executor_that_never_idles_is_not_judged():
    class Spinner(CoreExecutor):
        features = set()

        async def run_nodes(self):
            task = asyncio.create_task(super().run_nodes())
            while not task.done():
                await asyncio.sleep(0)

    report = check(Spinner, cases=0)
    assert (report.exit_status, report.failed, report.conforms) == (3, [], False)


def test_a_poller_that_never_decides_leaves_termination_open():
    class PollsForEver(CoreExecutor):
        features = set()

        async def run_nodes(self):
            await super().run_nodes()
            while self.failed:
                await asyncio.sleep(1)

    assert verdicts(check(PollsForEver, cases=0))["termination"] is Verdict.INCONCLUSIVE


def test_it_runs_inside_a_running_loop():
    async def main():
        report = check(STARTER, cases=0)
        await asyncio.sleep(0)
        return report

    assert asyncio.run(main()).conforms
