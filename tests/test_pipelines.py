"""`joincheck validate` on agentic-qe pipelines, held against its own loader and engine."""

import json
import shutil
import subprocess

import pytest
import yaml

from helpers import ROOT
from joincheck import validate
from joincheck.files import schema_document
from test_validate import changed, places

DIST = ROOT / "tests/node/node_modules/agentic-qe/dist"
needs_the_package = pytest.mark.skipif(
    not (shutil.which("node") and DIST.exists()), reason="needs `make node-engines`"
)

CONDITION = {"path": "input.go", "operator": "eq", "value": True}


def step(name, after="", writes="", **fields):
    required = {"id": name, "name": name, "domain": "coordination", "action": "act"}
    mapping = {"outputMapping": {"who": writes}} if writes else {}
    return required | {"dependsOn": after.split()} | mapping | fields


def pipeline(*steps, **fields):
    return {"id": "p", "name": "p", "steps": list(steps), **fields}


def found(*steps, **options):
    findings = validate(pipeline(*steps), **options).findings
    return [" ".join((each.severity, each.code, *each.nodes)) for each in findings]


def in_node(script, inputs):
    prelude = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ YamlPipelineLoader }} from "{DIST.as_uri()}/coordination/yaml-pipeline-loader.js";
        const loader = new YamlPipelineLoader();
        const inputs = JSON.parse(readFileSync(0, "utf8"));
        const answer = (value) => process.stdout.write(JSON.stringify(value), () => process.exit());
    """
    command = ["node", "--input-type=module", "-e", prelude + script]
    done = subprocess.run(command, input=json.dumps(inputs), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


EVERYTHING = pipeline(
    step("a", writes="x", timeout=5, continueOnFailure=True, approval=True),
    step(
        "b",
        "a",
        inputMapping={"x": "results.x"},
        condition=CONDITION,
        skipCondition=dict(CONDITION),
        retry={"maxAttempts": 2, "backoffMs": 0, "backoffMultiplier": 2},
        rollback={"domain": "coordination", "action": "undo", "input": {}},
        approval={"autoApproveAfter": 0, "message": "go?"},
    ),
    description="d",
    version="1",
    tags=["t"],
    defaultMode="parallel",
    timeout=10,
    triggers=[
        {
            "eventType": "e",
            "sourceDomain": "coordination",
            "condition": dict(CONDITION),
            "inputMapping": {"k": "event.k"},
        }
    ],
)


def variations():
    for place in places(EVERYTHING):
        yield changed(EVERYTHING, place, lambda at, key: at.pop(key))
        for junk in (None, True, 0, -1, 0.5, "", "a", "b", [], ["a", "a"], ["b"], {}, {"k": 1}):
            yield changed(EVERYTHING, place, lambda at, key, junk=junk: at.__setitem__(key, junk))
    yield pipeline(*(step(f"s{i}", timeout=10**7) for i in range(1001)))


MERGED = "id: p\nname: p\nsteps:\n- &a {id: a, name: a, domain: coordination, action: act}\n- "


@needs_the_package
def test_it_refuses_what_the_loader_refuses_and_no_more(tmp_path):
    texts = [yaml.dump(each, Dumper=yaml.CSafeDumper) for each in variations()]
    texts += [
        MERGED + "{<<: *a, id: b}",
        MERGED + "{<<: {dependsOn: [gone]}, id: on, name: no, domain: coordination, action: act}",
    ]
    accepted = in_node("answer(inputs.map((text) => loader.parse(text).success));", texts)
    assert 200 < sum(accepted) < len(texts) - 200
    for text, expected in zip(texts, accepted, strict=True):
        (tmp_path / "p.yaml").write_text(text)
        errors = {each.code for each in validate(tmp_path / "p.yaml").errors}
        assert (errors <= {"conflict-exact", "conflict-nested", "stale-read"}) == expected, text


@needs_the_package
def test_the_domains_are_the_packages():
    script = f'answer((await import("{DIST.as_uri()}/shared/types/index.js")).ALL_DOMAINS);'
    assert in_node(script, []) == schema_document("agentic-qe")["definitions"]["domain"]["enum"]


RUN = f"""
    const {{ WorkflowOrchestrator }} =
      await import("{DIST.as_uri()}/coordination/workflow-orchestrator.js");
    const winners = new Set();
    for (const slow of ["a", "b"]) {{
      const memory = {{}};
      const saved = new Promise((resolve) => (memory.set = resolve));
      const engine = new WorkflowOrchestrator({{ publish() {{}} }}, memory, null, {{}});
      for (const {{ id }} of inputs.steps) {{
        engine.registerAction("coordination", id, async () => {{
          if (id === slow) await new Promise(setImmediate);
          return {{ success: true, value: {{ who: id }} }};
        }});
      }}
      for (const step of inputs.steps) step.action = step.id;
      engine.registerWorkflow(loader.validateSchema(inputs).value);
      const run = (await engine.executeWorkflow("p")).value;
      await saved;
      winners.add(engine.getWorkflowStatus(run).context.results.x);
    }}
    answer([...winners]);
"""


@needs_the_package
@pytest.mark.parametrize(
    "steps",
    [
        [step("a", writes="x"), step("b", writes="x")],
        [step("r"), step("b", "r", "x"), step("a", "r", "x")],
        [step("r"), step("b", "r", "x"), step("a", writes="x")],
        [step("r"), step("s", "r"), step("a", "s", "x"), step("b", "r", "x")],
    ],
)
def test_a_conflict_is_worded_as_the_engine_behaves(steps):
    [conflict] = validate(pipeline(*steps)).errors
    winners = in_node(RUN, pipeline(*steps))
    today = "timing decides" if len(winners) > 1 else f"happens to run {winners[0]!r} last"
    assert today in conflict.message
    assert validate(pipeline(*steps), profile="declaration_order").valid == (len(winners) == 1)
    [[addition]] = (fix.additions["nodes"] for fix in conflict.fixes)
    more = {addition["id"]: addition["depends_on"]}
    fixed = [each | {"dependsOn": each["dependsOn"] + more.get(each["id"], [])} for each in steps]
    assert found(*fixed) == []


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step("a"), step("b", writes="a.extra")], ["error conflict-nested a b"]),
        ([step("a", writes="a.extra")], []),
        ([step("a.b"), step("a")], []),
        ([step("a"), step("b", inputMapping={"k": "results.a.k"})], ["error stale-read b"]),
        ([step("a"), step("b", condition=CONDITION | {"path": "results"})], ["error stale-read b"]),
        ([step("a"), step("b", inputMapping={"k": "input.a"})], []),
        ([step("a", domain="${D}", timeout="${T}")], ["note unchecked a"] * 2),
        ([step("a", writes="x"), step("b", "${FIRST}", "x")], ["note unchecked b"]),
        ([step("a-${ENV}"), step("b", "a-prod")], ["note unchecked b"]),
        ([step("a-${ENV}"), step("b", "c")], ["error missing-dependency b"]),
        ([step("a", depends_on=[])], ["note unknown-field a"]),
        ([step("a", continueOnFailure="yes")], ["note wrong-type a"]),
        ([step("a", writes="x"), step("b", writes="x", dependsOn="a")], ["error wrong-type b"]),
        ([step("a", "a", domain="qa")], ["error cycle a", "error not-in-list a"]),
    ],
)
def test_what_a_pipeline_reads_and_writes(steps, expected):
    assert found(*steps) == expected


def test_a_dependency_on_an_optional_step_comes_with_a_warning():
    steps = step("a", writes="x", continueOnFailure=True), step("b", writes="x")
    [conflict] = validate(pipeline(*steps)).errors
    assert "never runs after 'a' fails" in conflict.fixes[0].text
