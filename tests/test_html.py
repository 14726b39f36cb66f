"""The pages in real Chromium."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

import joincheck
from browsing import CHROMIUM, chromium
from helpers import GATHER, ROOT, case, node
from joincheck.casefile import CaseFile
from joincheck.pages import report_page
from joincheck.properties import PROPERTIES
from joincheck.report import Change, MishapRecord, Standing
from joincheck_mutants import MutantSet
from joincheck_mutants.page import scorecard_page
from joincheck_mutants.scorecard import Entry, Scorecard, SetScore
from joincheck_mutants.trial import Effort, Kill, Result

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium")

IDS = ["<script>x()</script>", "</svg><img src=x>", "\"' onload='x()", "{{x}}{%y%}&lt;"]
UNSEEN, SHOWN = "a\x1b\u202eb", r"a\x1b\u202eb"
VALUE = "</td><iframe src=x>"
PAGES = ["two", "many", "hostile", "troubled", "compare", "mutate"]


def many_nodes():
    random, names = Random(1), [f"step-{n}" for n in range(32)]
    names[7], names[9] = "a-very-long-name-" * 9, "漢字の名前" * 4
    nodes = [node(name, "summary") for name in names[:2]]
    for n in range(2, 32):
        after = random.sample(names[max(0, n - 9) : n], 2)
        nodes.append(node(names[n], f"out{n}", " ".join(after)))
    return {"version": 1, "nodes": nodes}


def hostile_report():
    names = [*IDS, UNSEEN]
    steps = {name: [{"writes": {"<b>": VALUE + name}}] for name in names}
    report = joincheck.replay(case(*(node(name, "<b>") for name in names), steps=steps), GATHER)
    return replace(report, invocation=(IDS[0],), executor_version="</title>\ud800")


def troubled(report):
    lost = MishapRecord("it exited\nwith <this>", CaseFile(case(node("a"))), Path("lost.json"))
    known = dict.fromkeys(report.failed, "as <designed>")
    properties = dict(report.properties)
    flaky = replace(properties["stable-hash"].counterexample, deterministic=False)
    properties["stable-hash"] = replace(properties["stable-hash"], counterexample=flaky)
    return replace(
        report,
        properties=properties,
        mishaps=(lost, lost),
        complete=False,
        other_failures=("budget",),
        standing=Standing(Path("known.yaml"), known, {"quiescence": Change.FIXED}),
    )


def scorecard():
    entries = [
        Entry("Killed", Result(Kill.PROPERTY, ["isolation"]), ""),
        Entry(IDS[0], Result(), "--- f.py\n+++ f.py\n@@ -1 +1 @@\n-a < b\n+a <b> c"),
        Entry("Same", Result(), "-x\n+y", equivalent="it is only a message"),
    ]
    return Scorecard(Effort(), {MutantSet.MUTMUT: SetScore(entries)}, "mine.py:Mine")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    shutil.copy(ROOT / "docs/examples/gather.py", folder)
    (folder / "graph.json").write_text(json.dumps(many_nodes()))
    for name, arguments in {
        "many": "run gather.py:Gather --graph graph.json --orders 2",
        "compare": "compare gather.py:Gather pydantic-graphs",
    }.items():
        options = "--cases", "0", "--save-to", name, "--html", f"{name}.html"
        command = [sys.executable, "-m", "joincheck", *arguments.split(), *options]
        subprocess.run(command, cwd=folder, capture_output=True)
    two = replace(joincheck.check(GATHER, cases=0, save_to=folder), invocation=("my engine",))
    for name, page in {
        "two": report_page(two),
        "hostile": report_page(hostile_report()),
        "troubled": report_page(troubled(two)),
        "mutate": scorecard_page(scorecard(), min_score=90),
    }.items():
        (folder / f"{name}.html").write_text(page, "utf-8")
    return folder


@pytest.fixture(scope="module")
def tab(folder):
    with chromium() as browser:
        yield browser.new_page()


@pytest.fixture
def visit(tab, folder):
    """Any page that is visited must load nothing and log nothing."""
    visited, requested, logged = [], [], []
    listeners = {
        "request": lambda e: requested.append(e.url),
        "console": lambda e: logged.append(e),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(name, width=1200):
        visited.append((folder / f"{name}.html").as_uri())
        tab.set_viewport_size({"width": width, "height": 900})
        tab.goto(visited[-1])
        return tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (requested, logged) == (visited, [])


def boxes(locator):
    return locator.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")


def middle(locator):
    [box] = boxes(locator)
    return pytest.approx(box["x"] + box["width"] / 2, abs=1)


def overlap(a, b):
    return all(a[i] < b[j] and b[i] < a[j] for i, j in (("left", "right"), ("top", "bottom")))


def within(inner, outer):
    return all(
        outer[i] <= inner[i] <= inner[j] <= outer[j]
        for i, j in (("left", "right"), ("top", "bottom"))
    )


def mark(run, title):
    return run.locator(f".mark:has(> title:text-is('{title}')) path")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_its_links_lead_somewhere(visit, name):
    page = visit(name, width=360)
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    links = page.locator("a[href^='#']").evaluate_all("all => all.map(each => each.hash)")
    assert {page.locator(link).count() for link in links} == {1}


def test_the_policy_refuses_to_load_anything(tab, folder):
    tab.goto((folder / "two.html").as_uri())
    picture = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"
    load = """source => new Promise(done => Object.assign(new Image(),
        {onload: () => done(true), onerror: () => done(false), src: source}))"""
    assert not tab.evaluate(load, picture)
    tab.goto("about:blank")
    assert tab.evaluate(load, picture)


def test_the_verdicts_come_first_and_then_each_failure_in_full(visit):
    page = visit("two")
    assert page.inner_text("h1") == "my engine does not conform"
    shown = page.locator("#verdicts .verdict:visible").all_inner_texts()
    assert list(dict.fromkeys(shown)) == ["fail", "inconclusive", "pass"]
    failure = page.locator("#stable-hash")
    parts = ".lead", ".graph", ".runs", ".diff", ".command"
    tops = [boxes(page.locator("#verdicts"))[0]["bottom"]]
    tops += [boxes(failure.locator(part))[0]["top"] for part in parts]
    assert tops == sorted(tops)
    assert PROPERTIES["stable-hash"].fix.replace("`", "") in failure.inner_text()
    changed = failure.locator(".differs").first.locator("th, td").all_inner_texts()
    assert changed == ["state.summary", '"b1"', '"a1"']
    failure.locator(".command").click()
    copied = page.evaluate("getSelection().toString()").strip()
    assert copied.startswith("joincheck replay ") and copied.endswith(".json 'my engine'")


@pytest.mark.parametrize(("name", "size"), [("two", 2), ("many", 32), ("hostile", 5)])
def test_nodes_lie_apart_and_labels_fit(visit, name, size):
    failure = visit(name).locator("#conflict-exact")
    nodes, [drawing] = boxes(failure.locator(".node rect")), boxes(failure.locator(".graph svg"))
    assert len(nodes) == size
    assert not any(overlap(*pair) for pair in combinations(nodes, 2))
    assert all(within(each, drawing) for each in nodes)
    for label in boxes(failure.locator(".node text")):
        assert label["height"] >= 11
        assert any(within(label, each) for each in nodes)
    for chart in failure.locator(".chart").all():
        labels, [panel] = boxes(chart.locator("text")), boxes(chart)
        assert len(labels) == size + 2
        assert not any(overlap(*pair) for pair in combinations(labels, 2))
        assert all(within(each, panel) for each in labels)


def test_no_edge_passes_behind_a_node(visit):
    graph = visit("many").locator("#conflict-exact .graph")
    assert graph.locator(".edge").count() == 60
    assert graph.locator(".node.conflict .name").all_text_contents() == ["step-0", "step-1"]
    hidden = graph.evaluate("""graph => {
        const nodes = [...graph.querySelectorAll('.node')].map(e => e.getBoundingClientRect());
        return [...graph.querySelectorAll('.edge path')].filter(edge => {
            for (let at = 3; at < edge.getTotalLength() - 3; at += 6) {
                const {x, y} = edge.getPointAtLength(at).matrixTransform(edge.getScreenCTM());
                if (nodes.some(n => n.left < x && x < n.right && n.top < y && y < n.bottom))
                    return true;
            }
        }).length;
    }""")
    assert hidden == 0


@pytest.mark.parametrize("name", ["two", "many"])
def test_the_timelines_are_side_by_side(visit, name):
    left, right = boxes(visit(name).locator("#stable-hash .chart"))
    assert left["right"] < right["left"]
    assert (left["top"], left["height"]) == (right["top"], right["height"])


def test_the_first_difference_and_the_release_are_marked_where_they_happen(visit):
    runs = visit("two").locator("#stable-hash .run").all()
    for run, (first, second) in zip(runs, ["ab", "ba"], strict=True):
        assert run.locator(".difference").inner_text().endswith(f": {first} succeeds")
        assert middle(run.locator(".divergence line")) == middle(mark(run, f"{first} succeeds"))
        [last], [release] = boxes(mark(run, f"{second} succeeds")), boxes(run.locator(".rule"))
        assert last["right"] < release["left"] and release["top"] < last["top"]
        [lane] = boxes(run.locator(f".lane:has(> title:text-is('{second}')) line"))
        assert last["top"] < lane["top"] < last["bottom"]


def test_a_lone_run_is_set_beside_the_reference(visit):
    failure = visit("two").locator("#conflict-exact")
    titles = [each.split("\n")[0] for each in failure.locator(".run figcaption").all_inner_texts()]
    assert titles == ["This executor: released", "The reference: conflict"]
    assert "one legal behaviour" in failure.inner_text()


def test_hostile_ids_and_values_stay_text(visit):
    page = visit("hostile")
    assert page.locator("script, img, iframe, [onload], td b, th b").count() == 0
    assert page.title().startswith(IDS[0] + r" </title>\ud800")
    failure = page.locator("#conflict-exact")
    assert failure.locator(".node .name").all_text_contents() == [*IDS, SHOWN]
    assert failure.locator(".lane title").all_text_contents()[:5] == [*IDS, SHOWN]
    assert "state.<b>" in failure.locator(".diff").first.inner_text()
    assert VALUE in failure.locator(".diff").first.inner_text()
    assert not {"\x1b", "\u202e"} & {*page.content()}


def test_known_failures_lost_runs_and_other_troubles_show(visit):
    page = visit("troubled")
    assert page.inner_text("h1 .status-1") == "departs from its baseline"
    assert "stopped early" in page.inner_text("header")
    top = page.inner_text("#verdicts")
    for words in "known fail", "as <designed>", "now passes", "it exited", "failing: budget":
        assert words in top
    assert "nondeterminism" in page.inner_text("#stable-hash")
    assert "nondeterminism" not in page.inner_text("#isolation")
    assert page.locator("[id^=lost] pre").all_inner_texts() == [
        "with <this>\n",
        "joincheck replay lost.json 'my engine'",
    ]


def test_a_comparison_leads_from_its_matrix_to_each_failure(visit):
    page = visit("compare")
    assert page.inner_text("h1") == "0 of 2 executors conform"
    page.locator(".matrix tr", has_text="stable-hash").get_by_role("link", name="FAIL").click()
    assert page.locator(":target .run").count() == 2
    assert "there is no built-in executor" in page.inner_text("#executor-2")


def test_a_scorecard_shows_its_survivors_and_folds_the_rest(visit):
    page = visit("mutate")
    assert page.inner_text("h1 .status-1") == "1 of 3 mutants killed"
    assert page.locator(".survivor code:visible").all_inner_texts() == [IDS[0]]
    assert page.locator("del:visible, ins:visible").all_inner_texts() == ["-a < b", "+a <b> c"]
    assert page.locator(".killers code").all_inner_texts() == ["isolation"]
    assert page.locator(".mutants").is_hidden()
