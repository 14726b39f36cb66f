"""The cases that suit one executor: the user's, the directed ones, and generated ones by number."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from joincheck import strategies
from joincheck.candidate import Candidate
from joincheck.casefile import CaseFile
from joincheck.corpus import Planned, directed_settings
from joincheck.errors import InputError
from joincheck.features import features_used
from joincheck.forms import in_any_form
from joincheck.generation.sampling import sampler
from joincheck.setting import Setting
from joincheck_reference import Graph


def fitting(candidate: Candidate, given: CaseFile, source: object) -> Planned:
    """For a case that the user supplied. Its schedules may have other worker counts."""
    case, promises = given.case, candidate.promises
    setting = Setting(case, promises)
    limits = {each.max_parallel for each in given.schedules} - {case.graph.max_parallel}
    varied = (replace(case, graph=replace(case.graph, max_parallel=each)) for each in limits)
    for each in [setting, *(Setting(other, promises) for other in varied)]:
        if why := each.misfit():
            raise InputError(f"{source}: {candidate.name} cannot be judged on this: {why}")
    return Planned(setting, given.schedules)


def directed(candidate: Candidate) -> list[Planned]:
    most = candidate.transport.max_nodes
    suiting = directed_settings(candidate.promises)
    return [each for each in suiting if len(each.setting.nodes) <= most or each.setting.problems]


def generator(
    candidate: Candidate, seed: int, graph: Graph | None = None
) -> Callable[[int], Planned]:
    promises, most = candidate.promises, candidate.transport.max_nodes
    if graph is None:
        features, profile, conflicts, *_ = promises
        cases = strategies.cases(features, profile=profile, conflicts=conflicts, max_nodes=most)
    else:
        cases = strategies.cases_for(graph, promises.features)
    if promises.apart:
        cases = cases.filter(lambda c: not any(map(features_used(c).issuperset, promises.apart)))
    draw = sampler(cases, seed)

    def generate(number: int) -> Planned:
        case = draw(number)
        if promises.forms:
            random = Random(f"{seed}/{number}")
            case = in_any_form(case, features_used(case), promises.forms, random)
        return Planned(Setting(case, promises))

    return generate
