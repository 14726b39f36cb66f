"""Reading experiment files, their expressions, and the checks before any measuring."""

import json
import re

import pytest

from helpers import ROOT
from joincheck import InputError
from joincheck.experiments.expressions import Expression, ExpressionError, compiled
from joincheck.experiments.loading import load_corpora, narrowed
from joincheck.experiments.measuring import measure
from joincheck.experiments.sandbox import Sandbox
from joincheck.experiments.screening import screen

EXAMPLE = (ROOT / "docs/examples/study.yaml").read_text("utf-8")


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, encoding="utf-8"):
        (tmp_path / "s.yaml").write_bytes(text.encode(encoding))
        corpora = load_corpora("s.yaml")
        screen(corpora)
        return corpora[0]

    return load


def edited(old, new, text=EXAMPLE):
    assert old in text
    return text.replace(old, new, 1)


def results(corpus):
    cells = measure("gather", corpus, 0, 10).cells
    return {key: [each[:4] for each in cell.observations] for key, cell in cells.items()}


ANCHORED = edited(
    'hotel:\n        writes: {budget: "{{ budget - 700 }}"}\n',
    'hotel: &step  # shared\n        writes: {budget: "{{ budget - 700 }}"}\n',
    edited("      train:\n", "      train:\n        <<: *step\n"),
)
FOLDED = edited(
    'writes: {budget: "{{ budget - 700 }}"}',
    "writes:\n          budget: >\n            {{ budget\n            - 700 }}",
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (EXAMPLE, "utf-8-sig"),
        (EXAMPLE, "utf-16"),
        (FOLDED.replace("\n", "\r\n"), "utf-8"),
        (f"# a comment\n---\n{ANCHORED}", "utf-8"),
        (edited("budget == 100", '"{{ budget == 100 }}"'), "utf-8"),
        (edited("budget == 100", "{properties: {budget: {const: 100}}}"), "utf-8"),
    ],
    ids=["BOM", "UTF-16", "CRLF", "anchors", "braces", "schema"],
)
def test_other_ways_of_saving_give_the_same_result(load, text, encoding):
    assert results(load(text, encoding)) == results(load(EXAMPLE))


def test_on_and_no_are_names(load):
    text = EXAMPLE
    for old, new in {"hotel": "on", "train": "no", "trip": "yes", "budget": "off"}.items():
        text = text.replace(old, new)
    corpus = load(text)
    assert list(corpus.workflows[0].plain.steps) == ["on", "no"]
    assert {each[1] for each in results(corpus)["yes", "ordered"][:12]} == {"correct"}


ORDER = "{order: [hotel, train]}"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1\n", "", "1:1: top level: the field 'version' is missing"),
        ("version: 1", "version: 2", "1:1: version: 2 needs a newer joincheck"),
        ("kind: constructed\n", "", "the field 'kind' is missing"),
        ("constructed", "real", "2:1: kind: 'real' is not one of"),
        ("gather]", "evil.py:Code]", "3:24: executors[1]: 'evil.py:Code' is not a built-in"),
        ("      train:\n", "      hotel:\n", "15:7: the key 'hotel' appears twice"),
        ("      train:\n", "      true:\n", "15:7: a key must be a string"),
        ("check: budget == 300", "chek: budget == 300", "Did you mean 'check'?"),
        ("      ordered: {", "      orderd: {", "no condition 'orderd'. Did you mean 'ordered'?"),
        ("[hotel, train]", "[hotel, trian]", "21:32: workflows.trip.conditions.ordered.order[1]"),
        ("          hotel: {", "          hotl: {", "no step 'hotl'. Did you mean 'hotel'?"),
        (ORDER, "{add: {hotel: {}}}", "has this step already"),
        (ORDER, "{change: {hotel: {depends_on: [hotel]}}}", "is on a dependency cycle"),
        (ORDER, "{change: {hotel: {writes: {a: 1, a.b: 2}}}}", "which overlap"),
        (ORDER, "{add: {j: {merges: [hotel], writes: {hotel: 1}}}}", "a key of the state already"),
        (ORDER, "{reducers: {budget: append}}", "in the request, append cannot fold 1000"),
        (ORDER, "{max_parallel: 9}", "the limit is 8"),
        ("budget - 700", "bugdet - 700", "13:18: workflows.trip.steps.hotel.writes.budget: there"),
        ("budget - 700", "budget -", "13:18: workflows.trip.steps.hotel.writes.budget: not an"),
        ('"{{ budget - 700 }}"', "{{ budget - 700 }}", "Put a {{ ... }} in quotes"),
        ("budget == 100", "bugdet == 100", "no state key 'bugdet'. Did you mean 'budget'?"),
        ("budget == 100", '"{{ budget }} == 100"', "gives text, which is always true"),
        ("budget == 100", "{budget: 100}", "no schema keyword 'budget'"),
        ("budget == 100", "{type: thing}", "not a draft-07 schema"),
        ("budget == 100", "{$ref: other.json}", "is not a place in this schema"),
        ("oracle:\n      both bookings are paid for: budget == 100", "oracle: {}", "not 0"),
        ("budget == 300", "budget == 1", "14:9: step 'hotel' of 'trip' does not pass alone"),
        ("budget - 700", "budget / 0", "does not pass alone: step 'hotel' failed at s.yaml:13:18"),
        ("    request:", "    control: true\n    request:", "not a control: 'hotel' and 'train'"),
    ],
)
def test_a_mistake_is_named_with_its_place(load, old, new, message):
    with pytest.raises(InputError, match=r"^s\.yaml:\d+:\d+: ") as caught:
        load(edited(old, new))
    assert message in str(caught.value)


def control(b_writes, oracle):
    steps = {"a": {"writes": {"x": 1}}, "b": {"writes": {"y": b_writes}}}
    steps = {name: each | {"check": "true"} for name, each in steps.items()}
    workflow = {"control": True, "request": {"x": 0}, "steps": steps, "oracle": {"fine": oracle}}
    study = {"version": 1, "kind": "field", "conditions": {"none": ""}}
    return json.dumps(study | {"workflows": {"w": workflow}})


def test_a_control_must_be_free_of_every_kind_of_interference(load):
    assert load(control(1, "x + y == 2")).workflows[0].is_control
    with pytest.raises(InputError, match="whether it sees the writes of 'a'"):
        load(control("{{ x }}", "true"))
    with pytest.raises(InputError, match="run together, it is not true that fine"):
        load(control(1, "x + y <= 1"))


def test_a_step_is_checked_without_its_siblings(load):
    needy = edited("{{ budget - 200 }}", "{{ left - 200 }}")
    needy = edited('700 }}"}', '700 }}", left: 1000}', needy)
    with pytest.raises(InputError, match=r"'train' of 'trip' does not pass alone.*'left' is undef"):
        load(needy)
    load(edited("      train:\n", "      train:\n        depends_on: [hotel]\n", needy))


def test_files_form_one_corpus_only_by_name_and_never_across_kinds(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return [(c.name, c.kind, len(c.workflows)) for c in load_corpora(str(tmp_path))]

    other, field = edited("  trip:", "  tour:"), edited("constructed", "field")
    write("a.yaml", f"corpus: a\n{EXAMPLE}")
    write("report.json", "{}")
    assert write("b.yaml", field) == [("a", "constructed", 1), ("b", "field", 1)]
    assert write("b.yaml", f"corpus: a\n{other}") == [("a", "constructed", 2)]
    with pytest.raises(InputError, match="never pooled"):
        write("b.yaml", f"corpus: a\n{field}")
    with pytest.raises(InputError, match="has this workflow already"):
        write("b.yaml", f"corpus: a\n{EXAMPLE}")


def test_the_size_is_limited_before_anything_runs():
    corpora = load_corpora("coordination")
    with pytest.raises(InputError, match="240,000 runs for each executor"):
        narrowed(corpora, (), 1000, 1000)
    with pytest.raises(InputError, match="Did you mean 'on-call'"):
        narrowed(corpora, ["oncall"], None, None)
    assert narrowed(corpora, ["on-call"], 1000, 0)[0].runs == 4000


STATE = {"n": 7, "text": "x" * 1000, "cart": {"items": [1, 2]}, "odd key": "{{ n }}"}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("{{ n * 2 % 5 }}", 4),
        ("{{ n | string }}", "7"),
        ("n is {{ n }}", "n is 7"),
        ("{{ cart.items | map('string') + ['3'] }}", ["1", "2", "3"]),
        ("{{ cart | combine({'n': n}) | values }}", [[1, 2], 7]),
        ("{{ cart.missing | default(none) }}", None),
        ("{{ state['odd key'] }}", "{{ n }}"),
        ("{{ 1.25 | round(1000000000) }}", 1.25),
    ],
)
def test_expressions_give_json(source, value):
    assert Expression(source, "here").evaluate(STATE) == value


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ 9 ** 9 }}", "** is not allowed"),
        ("{{ text.upper() }}", "calls are not allowed"),
        ("{{ text | center(9) }}", "no filter 'center'"),
        ("{{ n }}{% for x in text %}{% endfor %}", "statements %} are not allowed"),
        ("{{ " + "1 + " * 300 + "1 }}", "limit of 1,000 characters"),
        ("{{ " + "(" * 400 + "1" + ")" * 400 + " }}", "nested too deeply"),
        ("{{ text * 2 }}", "* takes only numbers"),
        ("{{ '%9d' % n }}", "% takes only numbers"),
        ("{{ text.__class__ }}", "there is no '__class__'"),
        ("{{ [text] | map('attr', 'upper') }}", "No filter named 'attr'"),
        ("{{ text | replace('x', text) }}", "limit of 100,000 characters"),
        ("{{ text | list | join(text) }}", "limit of 100,000 characters"),
        ("{{ text | map('replace', 'x', text) | length }}", "limit of 100,000 characters"),
        ("{{ [cart.missing] }}", "there is no 'missing'"),
        ("{{ n * 9007199254740991 }}", "53-bit"),
        ("{{ 1e308 * 10 }}", "not JSON compliant"),
    ],
)
def test_expressions_stay_within_their_limits(source, cause):
    with pytest.raises(ExpressionError, match=re.escape(cause)):
        compiled(source)
        Expression(source, "here").evaluate(STATE)


def test_the_docs_name_every_filter_and_test():
    page, sandbox = (ROOT / "docs/experiments.md").read_text("utf-8"), Sandbox()
    assert [name for name in (*sandbox.filters, *sandbox.tests) if f"`{name}`" not in page] == []
