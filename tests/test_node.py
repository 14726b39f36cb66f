"""The Node helper, with no npm package. The engines' own tests are in tests/node."""

import json
import shutil
from pathlib import Path

import pytest

import joincheck
from joincheck.starters import write_starter

pytestmark = pytest.mark.skipif(shutil.which("node") is None, reason="needs node")

EXECUTORS = Path(__file__).parent / "node" / "executors.mjs"
ONE_STEP = {"version": 1, "id": "one", "nodes": [{"id": "a"}]}


def adapter_with(folder, body, before=""):
    """An adapter for ONE_STEP that does `body` first. A failed assertion fails `termination`."""
    file = folder / "adapter.mjs"
    file.write_text(
        f"""import assert from "node:assert/strict";
        {before}
        export class Mine {{
          static features = [];
          async run(request, world) {{
            {body};
            await world.call("a", {{}});
            return {{ decision: "released", state: {{}} }};
          }}
        }}
        (await import(process.env.JOINCHECK_NODE_HELPER)).serve(Mine);"""
    )
    return file


def declaring(field):
    return f"export class Mine {{ static features = []; static {field}; run() {{}} }}"


def complaint(target):
    with pytest.raises(joincheck.AdapterError) as caught:
        joincheck.check(target, cases=0)
    return str(caught.value)


def test_a_correct_executor_conforms():
    report = joincheck.check(f"{EXECUTORS}:Correct", cases=10)
    assert report.conforms, report.failed
    assert report.executor_version == "1.2.3"
    assert report.unjudged_runs == 0
    passed = report.with_verdict(joincheck.Verdict.PASS)
    assert {"attempts", "max-parallel", "prompt-release", "quiescence"} <= set(passed)


@pytest.mark.parametrize("name", ["Untidy", "FreezesInputs"])
def test_logs_real_io_stray_rejections_and_frozen_inputs_are_harmless(name):
    report = joincheck.check(f"{EXECUTORS}:{name}", cases=0)
    assert report.conforms, report.failed
    assert report.unjudged_runs == 0


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("SharesInputs", "isolation"),
        ("RewritesLater", "release-final"),
        ("AcceptsLateAnswers", "attempts"),
        ("LetsFailuresEscape", "termination"),
    ],
)
def test_a_faulty_executor_fails_its_property(name, broken):
    assert joincheck.check(f"{EXECUTORS}:{name}", cases=0).failed == [broken]


def test_the_starter_conforms_however_it_is_started(tmp_path):
    file = tmp_path / "my_engine.mjs"
    write_starter(str(file), None)
    by_name = joincheck.check(f"{file}:MyEngine", cases=0)
    by_command = joincheck.check(joincheck.Command(["node", str(file)]), cases=0)
    assert by_name.conforms
    assert by_name.properties == by_command.properties


def test_every_way_to_wait_and_to_tell_the_time_is_virtual(tmp_path):
    imports = """
        import { AsyncLocalStorage } from "node:async_hooks";
        import { once } from "node:events";
        import { setTimeout as named } from "node:timers";
        import { scheduler, setInterval as ticks, setTimeout as sleep } from "node:timers/promises";
        import { promisify } from "node:util";
        await sleep(60_000);
        const storage = new AsyncLocalStorage();"""
    body = """
        const clocks = () => [
          Date.now(), +new Date(), performance.now(), Number(process.hrtime.bigint() / 1_000_000n)
        ];
        const waits = [
          (ms) => new Promise((done) => setTimeout(done, ms)),
          (ms) => new Promise((done) => named(done, ms).unref()),
          (ms) => new Promise((done) => {
            const timer = setInterval(() => done(clearInterval(timer)), ms);
          }),
          (ms) => new Promise((done) => {
            const timer = setTimeout(done, ms - 100);
            setTimeout(() => timer.refresh(), 100);
          }),
          (ms) => once(AbortSignal.timeout(ms), "abort"),
          (ms) => ticks(ms).next(),
          (ms) => scheduler.wait(ms),
          promisify(setTimeout),
          sleep,
        ];
        clearTimeout(+setTimeout(assert.fail, 1));
        storage.run(1, () => setTimeout(() => assert.equal(storage.getStore(), 1), 1));
        for (const wait of waits) {
          const before = clocks();
          await wait(60_000);
          assert.deepEqual(clocks(), before.map((time) => time + 60_000), `${wait}`);
        }
        const signal = AbortSignal.timeout(1);
        await assert.rejects(sleep(9, 0, { signal }), { name: "AbortError" })
    """
    file = adapter_with(tmp_path, body, imports)
    report = joincheck.check(f"{file}:Mine", cases=0, graph=ONE_STEP)
    assert report.conforms, report.properties["termination"]
    assert report.unjudged_runs == 0


def test_a_run_leaves_nothing_for_the_next(tmp_path):
    body = """
        earlier?.call("a", {});
        earlier?.release({});
        earlier?.reserve(-1);
        earlier = world;
        const mine = ++runs;
        setInterval(() => assert.equal(runs, mine), 600_000);
        await new Promise((done) => setTimeout(done, 700_000));
        await world.call("a", {}).catch(() => {});
        return { decision: "blocked" }"""
    file = adapter_with(tmp_path, body, "let earlier, runs = 0;")
    only = ["dependency-order", "termination"]
    report = joincheck.check(f"{file}:Mine", cases=3, graph=ONE_STEP, only=only)
    assert report.runs > 1
    assert report.conforms, report.failed


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('world.call("a", { x: [new Map()] }).catch(() => {})', "must be JSON, but x.0 is Map(0)"),
        ('await world.call("a")', "the inputs given to world.call must be an object"),
        ("await world.call({ id: 1 }, {})", "world.call needs the id of a node"),
        ("await world.release({ x: NaN })", "must be JSON, but x is NaN"),
        ("request.x = request; await world.release(request)", "x is circular"),
        ('world.save("k", new Set())', "must be JSON, but value is Set(0)"),
        ("world.reserve(0.5)", "must be an integer, not 0.5"),
        ('world.emit("a", { x: new Map() })', "must be JSON, but writes.x is Map(0)"),
        ("world.storeStatus(1)", "status"),
        ("world.onCancel()", 'a "cancel" callback must be a function, not undefined'),
        ('await world.release({}, { boundary: "output" })', "boundary"),
        ("return", "run must return { decision, state, cause }, not undefined"),
        ('return { decision: "done" }', "the decision 'done', not one of"),
        ('return { decision: "blocked", finalState: {} }', "Did you mean 'state'?"),
        ("setTimeout(() => null.x, 1); await new Promise(() => {})", "TypeError"),
    ],
)
def test_a_mistake_in_run_is_named(tmp_path, body, message):
    assert message in complaint(f"{adapter_with(tmp_path, body)}:Mine")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("export class Other {}", 'has no export "Mine". It exports Other.'),
        ("export class Mine {}", "is not a class with a `run(request, world)`"),
        ("export class Mine { run() {} }", "Mine needs `static features = [...]`"),
        (declaring('forms = ["send"]'), "Mine needs `static forms = { feature: [...] }`"),
        (declaring('forms = { map: ["send"] }'), "must list names for features that it declares"),
        (declaring('apart = ["map", "loops"]'), "Mine needs `static apart = [[...]]`"),
        ('import "./nowhere.mjs"', "Cannot find module"),
        ("export class {", "SyntaxError"),
        ("await new Promise(() => {})", "awaits something that never comes"),
    ],
)
def test_a_file_that_is_no_adapter_is_named(tmp_path, source, message):
    (tmp_path / "mine.mjs").write_text(source)
    assert message in complaint(f"{tmp_path / 'mine.mjs'}:Mine")


def test_a_real_timer_is_refused_and_not_taken_for_an_early_timeout(tmp_path):
    file = adapter_with(tmp_path, "early(() => {}, 500)", "const early = setTimeout;")
    assert "joincheck run FILE:Class" in complaint(joincheck.Command(["node", str(file)]))
    assert joincheck.check(f"{file}:Mine", cases=0, graph=ONE_STEP).conforms


@pytest.mark.parametrize(
    ("name", "packages"),
    [
        ("langgraph-js", "@langchain/langgraph @langchain/core zod"),
        ("mastra", "@mastra/core zod"),
        ("agentic-qe", "--ignore-scripts agentic-qe"),
    ],
)
def test_a_missing_engine_gets_its_install_command(tmp_path, monkeypatch, name, packages):
    monkeypatch.chdir(tmp_path)
    assert f"Run: npm install {packages}" in complaint(name)


def test_an_engine_that_is_too_old_is_refused(tmp_path, monkeypatch):
    package = tmp_path / "node_modules/@mastra/core"
    package.mkdir(parents=True)
    manifest = {"name": "@mastra/core", "version": "0.24.0", "exports": {"./*": "./index.js"}}
    (package / "package.json").write_text(json.dumps(manifest))
    (package / "index.js").touch()
    monkeypatch.chdir(tmp_path)
    assert "needs @mastra/core 1.0 or later, and found 0.24.0" in complaint("mastra")
