"""JUnit XML, Markdown, `diff` and `explain`."""

import json
import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from helpers import GATHER, ROOT, node
from joincheck import InputError, check
from joincheck.diffing import diff_files
from joincheck.files import write_json
from joincheck.properties import PROPERTIES
from joincheck.reports.differences import as_markdown
from joincheck.reports.junit import junit
from joincheck.reports.markdown import markdown
from upgrades import BlamesNobody, BreaksDown, DoesBoth, HidesItsState, Sound

HOSTILE = ["<img src=x>]]>&", "```\n# big | [a](b)", "\x00\x1b[2J\ufffe"]


@cache
def report_of(executor):
    return check(executor, cases=0)


def hostile_report(folder):
    reason = json.dumps({"version": 1, "known": {"conflict-exact": " ".join(HOSTILE)}})
    (folder / "b.json").write_text(reason)
    graph = {"nodes": [node(name, "k") for name in HOSTILE]}
    return check(GATHER, graph=graph, cases=0, baseline=folder / "b.json")


@pytest.mark.parametrize("executor", [Sound, DoesBoth, BreaksDown])
def test_junit_agrees_with_the_report(executor):
    report = report_of(executor)
    suite = ElementTree.fromstring(junit(report)).find("testsuite")
    assert [each.get("name") for each in suite.iter("testcase")] == list(report.properties)
    assert [each.get("name") for each in suite.findall("*[failure]")] == report.failed
    for total, tag in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        assert int(suite.get(total)) == len(suite.findall(f"*/{tag}"))
    assert bool(suite.findall("*/failure") + suite.findall("*/error")) == bool(report.exit_status)


def test_names_and_reasons_stay_text_in_xml(tmp_path):
    suite = ElementTree.fromstring(junit(hostile_report(tmp_path)).encode())
    assert HOSTILE[0] in suite.find(".//*[@name='stable-hash']/failure").text
    assert HOSTILE[0] in suite.find(".//*[@name='conflict-exact']/skipped").get("message")


def test_names_and_reasons_stay_text_in_markdown(tmp_path):
    page = MarkdownIt().enable("table").render(markdown(hostile_report(tmp_path)))
    tags = "h2 p pre code table thead tbody tr th td strong details summary"
    assert set(re.findall(r"<(\w+)", page)) == set(tags.split())
    assert page.count("<pre>") == 1
    assert "# big | [a](b)" in re.search(r"conflict-exact</code></td>\n<td>(.*)", page)[1]


def diff_of(folder, old, new):
    write_json(folder / "old.json", old)
    write_json(folder / "new.json", new)
    return diff_files(folder / "old.json", folder / "new.json")


@pytest.mark.parametrize(
    ("old", "new", "words", "status"),
    [
        (Sound, Sound, "No verdict changed", 0),
        (BlamesNobody, DoesBoth, "| isolation | pass | fail | new failure | a step changed", 1),
        (BlamesNobody, DoesBoth, "Still failing: stable-cause.", 1),
        (BlamesNobody, Sound, "| stable-cause | fail | pass | now passes |", 0),
        (Sound, HidesItsState, "unsupported | no longer exercised | stopped runs return no", 1),
        (HidesItsState, Sound, "3 newly exercised", 0),
        (Sound, BreaksDown, "The new report lost 3 runs", 1),
    ],
)
def test_diff(tmp_path, old, new, words, status):
    diff = diff_of(tmp_path, report_of(old).to_json(), report_of(new).to_json())
    assert words in as_markdown(diff)
    assert diff.exit_status == status


def test_diff_compares_only_what_both_selected(tmp_path):
    one, other = (check(Sound, cases=0, only=name).to_json() for name in ("isolation", "hold"))
    assert diff_of(tmp_path, report_of(Sound).to_json(), one).exit_status == 0
    assert diff_of(tmp_path, one, other).exit_status == 3


def test_diff_matches_the_executors_of_comparisons(tmp_path):
    sound, blames = (report_of(each).to_json() for each in (Sound, BlamesNobody))
    old = {"version": 1, "executors": {"a": sound, "b": blames}}
    new = {"version": 1, "executors": {"a": sound, "b": {"target": "b", "error": "gone"}}}
    diff = diff_of(tmp_path, old, new)
    assert (diff.missing, diff.exit_status) == ([blames["target"]], 1)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ([], "not what --json"),
        ({"version": 2, "properties": {}}, "needs a newer joincheck"),
        ({"version": 1, "properties": {"x": {"verdict": "ok"}}}, "'ok' is not one of"),
    ],
)
def test_diff_refuses_what_is_no_report(tmp_path, data, complaint):
    with pytest.raises(InputError, match=f"(?s)new.json: .*{complaint}"):
        diff_of(tmp_path, report_of(Sound).to_json(), data)


def test_the_diff_command(cli):
    write_json(Path("old.json"), report_of(Sound).to_json() | {"executor_version": "1\x1b[2J"})
    write_json(Path("new.json"), report_of(BlamesNobody).to_json())
    done = cli("diff", "old.json", "new.json", "--json", "d.json")
    assert done.returncode == 1
    assert done.stdout.splitlines()[0].count(":Starter 1\\x1b[2J to ") == 1
    changed = json.loads(Path("d.json").read_text())["executors"][0]["properties"]
    assert changed["stable-cause"]["change"] == "new failure"


def test_explain(cli):
    subject = PROPERTIES["conflict-nested"]
    said = " ".join(cli("explain", "Conflict-Nested").stdout.split())
    assert all(part in said for part in (subject.rule[1:], subject.reason, subject.fix))
    assert [line.split()[0] for line in cli("explain").stdout.splitlines()] == list(PROPERTIES)
    assert "Did you mean 'stable-hash'?" in cli("explain", "stable_hash").stderr


def test_explain_and_the_docs_give_the_same_reasons():
    rows = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    for name, subject in PROPERTIES.items():
        assert re.search(rf"\| `{name}` \|.*\| {re.escape(subject.reason)} \|", rows), name
