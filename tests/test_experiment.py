"""Measuring, statistics and output of experiments."""

import asyncio
import csv
import io
import json
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from textwrap import indent
from xml.etree import ElementTree

import pytest
from scipy import stats

import joincheck
from helpers import GATHER, ROOT, served
from joincheck.adapters.gather import Gather
from joincheck.experiments import estimates
from joincheck.experiments.analysis import LATENCY, Arm, analyse
from joincheck.experiments.loading import load_corpora, narrowed
from joincheck.experiments.measuring import measure
from joincheck.experiments.output import data, text
from joincheck.experiments.output.page import page
from joincheck.experiments.output.plot import plot
from joincheck.experiments.study import Study, exit_status

EXAMPLE = ROOT / "docs/examples/study.yaml"
DOCS = ROOT / "docs/experiments.md"
SHIPPED = load_corpora("coordination")


def study(corpus, *targets, seed=0, patience=10):
    measured = [measure(each, corpus, seed, patience) for each in targets]
    return Study(corpus, "s.yaml", seed, measured, analyse(corpus, measured))


def shipped(*workflows, trials=3, fault_trials=0):
    return narrowed(SHIPPED, workflows, trials, fault_trials)[0]


def runs(found, executor=0):
    cells = found.measured[executor].cells
    return {key: [each[:3] for each in cell.observations] for key, cell in cells.items()}


def results(found, condition, executor=0, faulted=False):
    cells = (c for (_, name), c in found.measured[executor].cells.items() if name == condition)
    return {each.result for cell in cells for each in cell.stratum(faulted)}


def example(tmp_path, *edits):
    source = EXAMPLE.read_text("utf-8")
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    (tmp_path / "s.yaml").write_text(source, "utf-8")
    return load_corpora(str(tmp_path / "s.yaml"))[0]


class Stale(Gather):
    """Keeps the order, but gives every step the request."""

    async def run(self, state, world):
        request = dict(state)
        for node in self.graph.nodes:
            state.update(await world.call(node.id, request))
        return {"decision": "released", "state": state}


class Threads:
    features = set()

    def __init__(self, graph):
        self.todo = {node["id"]: set(node["depends_on"]) for node in graph["nodes"]}

    def run(self, state, world):
        with ThreadPoolExecutor(4) as pool:
            while ready := [name for name, needs in self.todo.items() if not needs & {*self.todo}]:
                for writes in list(pool.map(lambda name: world.call(name, state), ready)):
                    state.update(writes)
                self.todo = {name: v for name, v in self.todo.items() if name not in ready}
        return {"decision": "released", "state": state}


class Hangs(Gather):
    async def run(self, state, world):
        await asyncio.Event().wait()


class Exits(Gather):
    async def run(self, state, world):
        raise SystemExit


def test_the_docs_hold_what_the_shipped_study_gives(cli):
    done = cli("experiment", "coordination", "--markdown", "s.md", "--json", "s.json")
    assert done.returncode == 0, done.stdout
    shown = re.findall(r"(?:^\| executor .*\n)(?:^\|.*\n)+", DOCS.read_text("utf-8"), re.M)
    assert len(shown) >= 3
    assert [each for each in shown if each not in Path("s.md").read_text("utf-8")] == []

    (corpus,) = json.loads(Path("s.json").read_text("utf-8"))["corpora"]
    cells = corpus["workflows"]
    assert not any(each["unsupported"] or each["expression_errors"] for each in cells)
    assert {each["without_fault"]["correct"] for each in cells if each["control"]} == {12}
    naive = [e for e in cells if (e["executor"], e["condition"]) == ("gather", "none")]
    assert sum(each["without_fault"]["silently_wrong"] > 0 for each in naive) == 24


def test_the_docs_example_gives_what_they_say_and_its_command_repeats_it(cli):
    docs = DOCS.read_text("utf-8")
    assert EXAMPLE.read_text("utf-8") in docs
    shutil.copy(EXAMPLE, "study.yaml")
    first = cli(
        "experiment", "study.yaml", "--plot", "p.pdf", "--runs", "r.csv", "--html", "p.html"
    )
    exhibit = first.stdout[first.stdout.index("WRONG") :]
    assert (first.returncode, first.stderr) == (0, "")
    assert exhibit in docs
    assert Path("p.pdf").read_bytes().startswith(b"%PDF")
    assert len(Path("r.csv").read_text().splitlines()) == 1 + 2 * 3 * (12 + 4)
    again = cli(*shlex.split(exhibit.partition("repeat")[2])[1:], "no-such-engine")
    assert exhibit in again.stdout
    assert "no-such-engine could not be run" in again.stdout
    assert again.returncode == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "no such file, folder or shipped study (coordination)"),
        (["study.yaml", "--plot", "p.gif"], "must end in .png, .svg or .pdf"),
        (["study.yaml", "--csv", "study.yaml"], "would overwrite"),
    ],
)
def test_a_wrong_call_is_refused(cli, arguments, message):
    shutil.copy(EXAMPLE, "study.yaml")
    done = cli("experiment", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_an_order_helps_only_through_what_the_step_then_sees():
    found = study(shipped("trip-budget"), Gather, Stale)
    assert results(found, "dependency") == {"correct"}
    assert results(found, "dependency", executor=1) == {"silently_wrong"}


def test_every_transport_gives_the_same_results():
    found = study(shipped("on-call"), "gather", served("gather"), Threads)
    assert runs(found, 1) == runs(found)
    untimed = {key: [(*each[:2], None) for each in value] for key, value in runs(found).items()}
    assert runs(found, 2) == untimed
    assert "latency is not measured" in text.markdown([found])


def test_trials_are_shared_and_do_not_depend_on_other_workflows():
    alone = study(shipped("changelog", fault_trials=2), "gather", "reference")
    among = study(shipped("changelog", "on-call", fault_trials=2), "gather")
    assert runs(alone).items() <= runs(among).items()
    assert runs(study(alone.corpus, "gather", seed=1)) != runs(alone)
    assert runs(alone, 1)["changelog", "dependency"] == runs(alone)["changelog", "dependency"]
    assert {trial.fault for trial, *_ in runs(alone)["changelog", "join"]} == {
        None,
        "fix",
        "feature",
    }
    for condition, combine in (("none", max), ("dependency", sum)):
        for trial, _, latency in runs(alone)["changelog", condition][:3]:
            assert latency == combine(trial.latency_ms(s, 1, 1000) for s in ("fix", "feature"))


def test_faults_controls_and_kinds_are_kept_apart():
    found = study(shipped("on-call", "changelog", "ci-checks", fault_trials=1), "reference")
    rates = {
        (g.controls, g.faulted, g.interference): (g.size, g.summaries[0].estimates["refused"].value)
        for g in found.groups
    }
    assert rates[False, False, None] == (2, 0.5)
    assert rates[False, False, "invariant"] == (1, 0)
    assert rates[True, False, None] == (1, 0)
    assert rates[False, True, None] == (2, 1)


def test_more_trials_do_not_narrow_an_interval():
    few, many = (study(shipped("on-call", "changelog", trials=n), "gather") for n in (1, 20))
    one, other = (each.groups[0].summaries[0].estimates["correct"] for each in (few, many))
    assert one == other == pytest.approx((0, 0, 1 - 0.025**0.5))


def test_what_is_unsupported_is_counted_and_left_out_of_pairs():
    found = study(shipped("on-call", "changelog"), "gather", GATHER)
    group, arm = found.groups[0], Arm(GATHER, "reducer")
    assert [(s.workflows, s.unsupported) for s in group.summaries if s.arm == arm] == [(1, 1)]
    pairs = [each for each in group.comparisons if each.arm == arm]
    assert {(each.workflows, each.baseline.executor) for each in pairs} == {
        (1, GATHER),
        (1, "gather"),
    }
    assert [c.difference.value for c in pairs if c.baseline.executor == "gather"] == [0] * 4
    assert "1 (1 unsupported)" in text.markdown([found])
    only = replace(shipped("changelog"), conditions={"reducer": ""})
    assert exit_status([nothing := study(only, GATHER)]) == 3
    assert "unsupported" in page([nothing])


@pytest.mark.parametrize(
    ("adapter", "faulted", "cause"),
    [(Stale, True, "crashed: StepFailed"), (Hangs, False, "hung"), (Exits, False, "not run, as 3")],
)
def test_a_broken_run_is_shown_and_is_not_a_refusal(adapter, faulted, cause):
    found = study(shipped("on-call", fault_trials=1), adapter)
    assert results(found, "join", faulted=faulted) == {"broken"}
    assert len(runs(found)["on-call", "join"]) == 4
    assert cause in text.markdown([found])
    assert "broken, %" in text.markdown([found])
    assert exit_status([found]) == 2


@pytest.mark.parametrize(
    ("change", "faulted", "result"),
    [
        ("{postconditions: [{required: [x]}], order: [hotel, train]}", False, "refused"),
        ("{change: {train: {reads: [budget]}}}", False, "refused"),
        ("{change: {train: {reads: [budget]}}, order: [hotel, train]}", False, "correct"),
        ("{change: {train: &r {retries: 1}, hotel: *r}, order: [hotel, train]}", True, "correct"),
        ("{change: {train: &r {required: false}, hotel: *r}}", True, "silently_wrong"),
    ],
)
def test_a_file_can_name_other_conditions(tmp_path, change, faulted, result):
    found = study(example(tmp_path, ("{order: [hotel, train]}", change)), "reference")
    assert results(found, "ordered", faulted=faulted) == {result}


def test_a_step_whose_expression_fails_on_its_inputs_has_failed(tmp_path):
    found = study(example(tmp_path, ("budget - 200", "560000 // (budget - 300)")), "gather")
    assert results(found, "ordered") == {"refused"}
    assert re.search(r"'train' failed at .*s.yaml:16:18: .* by zero", text.markdown([found]))


def test_a_value_that_the_reducer_does_not_take_is_the_steps_fault(tmp_path):
    found = study(example(tmp_path, ("-700", "-700.5")), "gather")
    assert results(found, "summed") == {"refused"}
    assert "step 'hotel' failed: sum cannot fold -700.5" in text.markdown([found])


def test_the_docs_join_repairs_the_example(tmp_path):
    join = re.search(r"```yaml\n(add:.*?)```", DOCS.read_text("utf-8"), re.S)[1]
    corpus = example(tmp_path, ("{order: [hotel, train]}", "\n" + indent(join, " " * 8)))
    assert results(study(corpus, "reference"), "ordered") == {"correct"}


def test_a_rate_has_the_exact_binomial_interval():
    for k in (0, 7, 24):
        exact = stats.binomtest(k, 24).proportion_ci(method="exact")
        assert estimates.rate([1] * k + [0] * (24 - k)) == pytest.approx((k / 24, *exact))


@pytest.mark.parametrize("n", [1, 2, 24])
@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_agreement_does_not_collapse_an_interval(n, share):
    for value, low, high in (estimates.rate([share] * n), estimates.rate_difference([-share] * n)):
        assert -1 <= low <= value <= high <= 1
        assert high - low > 0.1
    assert estimates.mean([5.0] * n) == ((5, None, None) if n == 1 else (5, 5, 5))


def test_the_interval_of_a_difference_covers_the_truth():
    n, gain, loss = 12, 0.4, 0.1
    counts = [(g, k, n - g - k) for g in range(n + 1) for k in range(n + 1 - g)]
    intervals = (estimates.rate_difference([1] * g + [-1] * k + [0] * t) for g, k, t in counts)
    covered = [c for c, e in zip(counts, intervals, strict=True) if e.low <= gain - loss <= e.high]
    assert 0.95 <= stats.multinomial.pmf(covered, n, [gain, loss, 0.5]).sum() < 1


def test_comparisons_are_paired_and_corrected_as_one_family():
    group = study(shipped(trials=1), "gather").groups[0]
    pair = Arm("gather", "join"), Arm("gather", "dependency")
    found = {c.measure: c for c in group.comparisons if (c.arm, c.baseline) == pair}
    correct = found["correct"]
    assert (correct.higher, correct.lower, correct.difference.value) == (6, 3, 3 / 24)
    assert correct.p == pytest.approx(2 * stats.binom.cdf(3, 9, 0.5))
    assert found[LATENCY].difference.low < found[LATENCY].difference.high
    expected = stats.false_discovery_control([c.p for c in group.comparisons], method="by")
    assert [c.p_adjusted for c in group.comparisons] == pytest.approx(expected)


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.names.add(tag)

    def handle_data(self, data):
        self.text += data


def test_names_and_values_stay_text_in_every_output(tmp_path, capsys):
    odd = "=<script>$\\x$|[red]\x1b名"
    shown = odd.replace("\x1b", "\\x1b")
    names = ("hotel", "trip", "none", "both bookings are paid for")
    edits = [(name, json.dumps(odd, ensure_ascii=False)) for name in names]
    edits.append(("{budget: 1000}", f"{{budget: 1000, note: {edits[0][1]}}}"))
    corpus = example(tmp_path, ("The hotel is", "It is"), *edits)
    found = [study(replace(corpus, name=odd), "gather")]

    text.print_studies(found)
    printed = capsys.readouterr().out
    assert shown in printed and "\x1b" not in printed
    html = Tags(page(found))
    assert "script" not in html.names and html.text.count(shown) > 5
    assert shown in ElementTree.fromstring(plot(found, "svg")).itertext()
    assert plot(found, "png").startswith(b"\x89PNG")
    assert not re.search(r"(?<!\\)<script", text.markdown(found))
    for table in (data.rates_csv(found), data.runs_csv(found)):
        row = next(csv.DictReader(io.StringIO(table)))
        assert row["corpus"] == row["condition"] == f"'{shown}"
    assert json.loads(data.json_text(found))["corpora"][0]["name"] == odd


def test_every_output_gives_each_corpus_its_own_kind(tmp_path, capsys):
    field = study(example(tmp_path, ("constructed", "field")), "gather")
    both = [study(shipped("on-call"), "gather"), field]
    text.print_studies(both)
    outputs = [capsys.readouterr().out, plot(both, "svg").decode()]
    writers = text.markdown, page, data.json_text, data.rates_csv, data.runs_csv
    for output in outputs + [each(both) for each in writers]:
        assert "are not prevalence" in output and "Field corpus" in output
    rows = list(csv.DictReader(io.StringIO(data.rates_csv(both))))
    assert {(r["corpus"], r["kind"], r["workflows"]) for r in rows} == {
        ("coordination", "constructed", "1"),
        ("s", "field", "1"),
    }


def test_the_gather_adapter_is_naive_and_not_broken():
    report = joincheck.check("gather", cases=0)
    assert {"conflict-exact", "conflict-nested", "reducer-order"} <= set(report.failed)
    for name in ("termination", "dependency-order", "release-gate", "final-state"):
        assert report.properties[name].verdict == "pass"
