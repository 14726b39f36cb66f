"""What the figures of a page say, without a browser."""

import joincheck
from helpers import GATHER, case, graph, node
from joincheck.case import Case
from joincheck.contrast import reference_runs
from joincheck.corpus import directed_cases
from joincheck.reports.html.differences import differences
from joincheck.reports.html.drawing import MAX_NODES, draw_graph
from joincheck.reports.html.events import told
from joincheck.reports.html.lanes import draw_runs
from joincheck.reports.html.layout import Point, lay_out
from joincheck_mutants.named import feeding, releasing, repeating, scheduling
from joincheck_reference import ReferenceExecutor


def contrasted(executor, name, subject):
    report = joincheck.replay(subject, executor)
    found = report.properties[name].counterexample
    return found, found.runs[0], reference_runs(report)[name]


def differing(table):
    return [row[:3] for row in table.rows if row.differs]


def drawn(*nodes, **fields):
    return draw_graph(Case(graph(*nodes, **fields), {}, {}))


def test_the_diff_shows_what_a_step_received():
    subject = case(node("a", reads=["topic"]), request={"topic": 1, "user": 2})
    found, *runs = contrasted(feeding.PassesTheWholeView, "projection", subject)
    first = differences(*runs, "LR", found.message)[0]
    assert (first.title, first.is_aside) == ("What a received", False)
    assert differing(first) == [("inputs.user", "2", None)]


def test_the_diff_shows_a_change_after_release():
    subject = case(node("a"), node("b", "x", required=False, wait=False))
    _, *runs = contrasted(releasing.LateWritesReachTheReleasedState, "release-final", subject)
    changes = [each for each in differences(*runs, "LR") if each.columns[1] == "Afterwards"]
    assert list(map(differing, changes)) == [[("state.x", None, '"b1"')]]


def test_a_long_diff_begins_with_the_path_that_the_failure_names():
    subject = case(*(node(f"n{n}", f"k{n}") for n in range(20)), node("a", "z"), node("b", "z"))
    found, *runs = contrasted(GATHER, "conflict-exact", subject)
    result = differences(*runs, "LR", found.message)[0]
    assert [row.path for row in result.rows[:3]] == ["decision", "state.z", "hash"]
    assert len(result.rows) < len(result.folded)


def test_releasing_by_returning_and_keeping_books_are_no_difference():
    class Plain:
        features = set()

        def __init__(self, graph):
            pass

        async def run(self, request, world):
            await world.call("a", {"books": 1})
            return {"decision": "released", "state": {"x": "wrong"}}

    found, *runs = contrasted(Plain, "final-state", case(node("a", "x")))
    charts = draw_runs(found.saved.case, *runs).charts
    assert {each.difference.words for each in charts} == {
        "the state is released, with other values"
    }


def test_the_reference_crashes_at_the_same_point_although_it_saves_more():
    subject = case(node("a"), node("b", after="a"), node("c", after="b"), durable=True)
    found, *runs = contrasted(repeating.SavesNothing, "restart-result", subject)
    own, legal = ([told(e) for e in run.timeline if e.kind != "save"] for run in runs)
    crash = own.index("crash")
    assert own[: crash + 1] == legal[: crash + 1]
    assert "a#2 starts" in own and "a#2 starts" not in legal
    assert draw_runs(found.saved.case, *runs).focus[0] == "a"


def test_a_release_that_a_crash_lost_is_not_drawn():
    subject, mutant = case(node("a"), durable=True), repeating.MarksTheReleaseBeforeMakingIt
    _, *runs = contrasted(mutant, "restart-release", subject)
    assert [any(e.kind == "release" for e in run.timeline) for run in runs] == [False, True]


def test_each_attempt_is_a_bar_with_its_fate():
    class Wrong(ReferenceExecutor):
        features = {"timeouts", "retries"}

        async def run(self, request, world):
            return await super().run(request, world) | {"decision": "blocked"}

    answers = [{"act": "fail"}, {"delay_ms": 750, "ignores_cancel": True}, {}]
    subject = case(node("a", retries=2, timeout_ms=500), steps={"a": answers})
    _, *runs = contrasted(Wrong, "release-final", subject)
    chart = draw_runs(subject, *runs).charts[0]
    assert [bar.fate for bar in chart.bars] == ["failure", "timeout", "overdue", "success"]
    assert chart.clock[0] == (chart.bars[1].end, "500 ms")
    assert "fails, then times out, then succeeds" in draw_graph(subject).boxes[0].card.title


def test_a_worker_count_that_the_case_states_is_not_repeated_for_the_run():
    subject = case(node("a"), node("b"))
    found, run, _ = contrasted(scheduling.IgnoresTheParallelCeiling, "max-parallel", subject)
    assert found.saved.case.graph.max_parallel == 1
    assert "max_parallel" not in run.order


def test_an_invalid_graph_is_drawn_with_its_flaws():
    twins = node("d"), node("d")
    drawing = drawn(node("a", after="b"), node("b", after="a ghost"), node("c", after="c"), *twins)
    flawed = [box.card.title for box in drawing.boxes if "invalid" in box.card.marks]
    assert sorted(flawed) == ["d; duplicate id", "d; duplicate id", "ghost; not declared"]
    assert sorted(each.kind for each in drawing.arrows) == ["cycle"] * 2 + ["dependency"] * 2


def test_phases_and_laps_have_edges_of_their_own():
    loop = {"nodes": ["a", "b"], "while": {"path": "x", "equals": True}, "max_laps": 3}
    drawing = drawn(node("check", phase="input"), node("a"), node("b", "x", "a"), loops=[loop])
    assert [each.kind for each in drawing.arrows] == ["phase", "dependency", "lap"]


def test_every_directed_case_can_be_drawn():
    for saved in directed_cases():
        assert len(draw_graph(saved.case).boxes) >= len(saved.case.graph.nodes)


def test_edges_that_need_not_cross_do_not():
    edges = [(0, 5), (1, 4), (2, 3), (3, 7), (4, 6), (5, 8)]
    centres = lay_out(dict.fromkeys(range(9), Point(40, 20)), edges).centres
    layers = [sorted(range(n, n + 3), key=lambda e: centres[e].across) for n in (0, 3, 6)]
    assert {*zip(*layers, strict=True)} == {(0, 5, 8), (1, 4, 6), (2, 3, 7)}


def test_of_a_large_graph_the_part_around_the_failure_is_drawn():
    chain = [node(f"n{n}", after=f"n{n - 1}" * (n > 0)) for n in range(198)]
    subject = case(*chain, node("a", "x", "n197"), node("b", "x", "n197"))
    _, *runs = contrasted(GATHER, "conflict-exact", subject)
    assert runs[1].decision == "conflict"  # and not refused for its size
    drawing, charts = draw_graph(subject), draw_runs(subject, *runs)
    assert drawing.omitted == charts.omitted == 200 - MAX_NODES
    assert {"a", "b", "n197"} <= {box.card.name for box in drawing.boxes}
    assert {"a", "b", "n197"} <= {lane.name for lane in charts.lanes}


def test_the_same_report_gives_the_same_page_in_any_process(cli, monkeypatch, tmp_path):
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        (tmp_path / seed).mkdir()
        monkeypatch.chdir(tmp_path / seed)
        cli("run", GATHER, "--cases", 0, "--html", "page.html")
    assert (tmp_path / "1/page.html").read_bytes() == (tmp_path / "2/page.html").read_bytes()
