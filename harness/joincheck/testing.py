"""An executor as pytest tests, one for each property."""

import hashlib
import pickle
from collections.abc import Callable
from inspect import signature
from typing import Any, NamedTuple

import pytest
from filelock import FileLock

from joincheck.checking import check
from joincheck.defaults import DEFAULT_FOLDER
from joincheck.errors import InputError, JoincheckError
from joincheck.files import write_bytes
from joincheck.project import REPORTS, anchored, nearest_project, overridden, settings_of
from joincheck.properties import PROPERTIES
from joincheck.pytest_plugin import SECTION
from joincheck.reports.outcomes import Kind, Outcome, outcomes
from joincheck.reports.terminal import closing_lines, plain
from joincheck.reports.text import error_text
from joincheck.targets import Target

_OPTIONS = "preset", "cases", "seed", "time_budget", "jobs", "update_baseline"
_NOT_JUDGED = Outcome(Kind.SKIPPED, "not selected, or not of this executor's profile")


class _Judged(NamedTuple):
    outcomes: dict[str, Outcome]
    summary: str


def conformance(target: Target | None = None, **options: Any) -> Callable[..., None]:
    """Assign this to a name that begins with `test_`. The options are those of `check`.

    They override `[tool.joincheck]`, and paths start from the project's folder.
    """
    signature(check).bind(target, **options)  # a misspelt option is one error, at collection
    judged: dict[str, _Judged] = {}

    @pytest.mark.joincheck
    @pytest.mark.parametrize("subject", list(PROPERTIES))
    def test(_instance: object = None, /, *, subject: str, request: pytest.FixtureRequest) -> None:
        suite = request.node.nodeid.rpartition("[")[0]
        if suite not in judged:
            judged[suite] = _once(request, suite, lambda: _judge(request, target, options))
        request.node.add_report_section("call", SECTION, judged[suite].summary)
        kind, message, text = judged[suite].outcomes.get(subject, _NOT_JUDGED)
        if kind is Kind.SKIPPED:
            pytest.skip(message)
        if kind is Kind.KNOWN:
            pytest.xfail(message)
        if kind is not Kind.PASSED:
            pytest.fail(text, pytrace=False)

    return test


def _once(request: pytest.FixtureRequest, suite: str, judge: Callable[[], _Judged]) -> _Judged:
    """Under xdist the first worker to ask runs the cases, and the others take its answer."""
    if not hasattr(request.config, "workerinput"):
        return judge()
    shared = request.getfixturevalue("tmp_path_factory").getbasetemp().parent
    file = shared / f"joincheck-{hashlib.sha256(suite.encode()).hexdigest()}"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            write_bytes(file, pickle.dumps(judge()))
        found: _Judged = pickle.loads(file.read_bytes())
    return found


def _judge(request: pytest.FixtureRequest, target: Target | None, own: dict[str, Any]) -> _Judged:
    try:
        report = check(**_arguments(request, {"target": target} | own))
    except JoincheckError as error:
        broken = Outcome(Kind.BROKEN, "", _for_pytest(error_text(error)))
        return _Judged(dict.fromkeys(PROPERTIES, broken), "")
    return _Judged(outcomes(report), _for_pytest(plain(closing_lines(report))))


def _for_pytest(advice: str) -> str:
    return advice.replace("--update-baseline", "--joincheck-update-baseline")


def _arguments(request: pytest.FixtureRequest, own: dict[str, Any]) -> dict[str, Any]:
    project = nearest_project(request.path.parent)
    root = project or request.config.rootpath
    settings = anchored({"save_to": DEFAULT_FOLDER}, root) | settings_of(project)
    settings = {name: value for name, value in settings.items() if name not in REPORTS}
    given = {name: request.config.getoption(f"joincheck_{name}", None) for name in _OPTIONS}
    settings = overridden(overridden(settings, **anchored(own, root)), **given)
    settings |= {name: None for name in ("baseline", "save_to") if own.get(name, "") is None}
    if own.get("baseline", "") is None:  # the option is for the suites that have one
        settings.pop("update_baseline", None)
    if "target" not in settings:
        raise InputError("name the executor in conformance(), or as target in [tool.joincheck]")
    return settings
