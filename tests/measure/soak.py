"""The long runs behind docs/figures.md: no false accusation, and kills that need no luck."""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

from controls import CONTROLS, Poller
from joincheck import Verdict, check
from joincheck_mutants import MutantSet
from joincheck_mutants.scoring import score_harness
from joincheck_mutants.trial import Effort

REFERENCE_CASES, CONTROL_CASES, SEEDS = 10_000, 2_000, 20


def soak(target):
    warnings.simplefilter("ignore")
    cases = REFERENCE_CASES if isinstance(target, str) else CONTROL_CASES
    # The poller gets a fifth, since its own polling is most of its time.
    report = check(target, cases=cases // 5 if target is Poller else cases, seed=1)
    short = [name for name, each in report.properties.items() if each.verdict is not Verdict.PASS]
    if not isinstance(target, str):  # a control need not declare everything
        short = [name for name in short if name not in report.with_verdict(Verdict.UNSUPPORTED)]
    passed = {name: report.properties[name] for name in report.with_verdict(Verdict.PASS)}
    rarest, result = min(passed.items(), key=lambda item: item[1].cases)
    print(
        f"{report.target}: {report.cases:,} cases, {report.runs:,} runs, not passed: {short}, "
        f"least exercised: {rarest} ({result.cases:,} cases)",
        flush=True,
    )
    for name in report.failed:
        print(report.properties[name].counterexample.to_json(), flush=True)
    return not short


def controls():
    with ProcessPoolExecutor() as pool:
        return all(list(pool.map(soak, ["reference", "reference-ordered", *reversed(CONTROLS)])))


def named():
    statuses = []
    for seed in range(SEEDS):
        card = score_harness([MutantSet.NAMED], Effort(seed=seed), lambda *_: None)
        score = card.sets[MutantSet.NAMED]
        print(f"seed {seed}: {score.kills.total()} of {len(score.entries)} killed", flush=True)
        statuses.append(card.exit_status(None))
    return not any(statuses)


if __name__ == "__main__":
    parts = {"controls": controls, "named": named}
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
