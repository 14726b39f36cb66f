// What joincheck reports of Agentic QE, shown without joincheck.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";

const { WorkflowOrchestrator } = await import(
  new URL("coordination/workflow-orchestrator.js", import.meta.resolve("agentic-qe"))
);

// The engine never clears its timeouts, and they would keep the process alive.
const realSetTimeout = setTimeout;
mock.method(globalThis, "setTimeout", (...args) => realSetTimeout(...args).unref());

async function start(definitions, timeout) {
  const config = { enableEventTriggers: false, persistExecutions: false };
  const engine = new WorkflowOrchestrator({ async publish() {} }, null, null, config);
  const domain = "test-execution";
  const steps = definitions.map(({ id, body, ...options }) => {
    engine.registerAction(domain, id, body);
    return { id, name: id, domain, action: id, ...options };
  });
  assert.ok(engine.registerWorkflow({ id: "w", name: "w", steps, timeout }).success);
  const execution = engine.getWorkflowStatus((await engine.executeWorkflow("w")).value);
  return { execution, cancel: () => engine.cancelWorkflow(execution.executionId) };
}

async function until(isSo) {
  while (!isSo()) await nextTurn();
}

async function run(...definitions) {
  const { execution } = await start(definitions);
  await until(() => execution.status !== "running");
  return { ...execution, results: structuredClone(execution.context.results) };
}

function writes(id, path, value, { late = false } = {}) {
  const body = async () => (late && (await nextTurn()), { success: true, value: { value } });
  return { id, body, outputMapping: { value: path } };
}

const fails = (id) => ({ id, body: async () => ({ success: false, error: new Error("failed") }) });
const late = { late: true };

test("conflict-exact, stable-hash: the last of two writers to finish wins", async () => {
  const one = await run(writes("a", "x", "a"), writes("b", "x", "b", late));
  const other = await run(writes("a", "x", "a", late), writes("b", "x", "b"));
  assert.deepEqual([one.status, one.results.x], ["completed", "b"]);
  assert.deepEqual([other.status, other.results.x], ["completed", "a"]);
});

test("conflict-nested: a late write to a parent erases a sibling's write below it", async () => {
  const one = await run(writes("a", "doc", {}), writes("b", "doc.title", "b", late));
  const other = await run(writes("a", "doc", {}, late), writes("b", "doc.title", "b"));
  assert.deepEqual([one.status, one.results.doc], ["completed", { title: "b" }]);
  assert.deepEqual([other.status, other.results.doc], ["completed", {}]);
});

test("group-commit: a sibling's write stays after a failure", async () => {
  const { status, results } = await run(fails("a"), writes("b", "x", "b", late));
  assert.deepEqual([status, results.x], ["failed", "b"]);
});

test("group-commit: a write below a sibling's number fails, and the number stays", async () => {
  const ended = await run(writes("a", "doc", 7), writes("b", "doc.title", "b", late));
  assert.deepEqual([ended.status, ended.failedSteps, ended.results.doc], ["failed", ["b"], 7]);
});

test("isolation: a step that changes its inputs changes the results", async () => {
  const body = async ({ x }) => ((x.changed = true), { success: true });
  const b = { id: "b", body, dependsOn: ["a"], inputMapping: { x: "results.x" } };
  assert.deepEqual((await run(writes("a", "x", {}), b)).results.x, { changed: true });
});

test("release-gate: after continueOnFailure, it completes without the dependents", async () => {
  const a = { ...fails("a"), continueOnFailure: true };
  const b = { ...writes("b", "x", "b"), dependsOn: ["a"] };
  const { status, progress, skippedSteps, stepResults } = await run(a, b);
  assert.deepEqual([status, progress, skippedSteps], ["completed", 100, []]);
  assert.equal(stepResults.has("b"), false);
});

test("conditions: a step's condition sees the write of its sibling", async () => {
  const condition = { path: "results.route", operator: "eq", value: "go" };
  const b = { ...writes("b", "route", "go"), dependsOn: ["a"] };
  const c = { ...writes("c", "x", "c"), dependsOn: ["a"], condition };
  assert.deepEqual((await run(writes("a", "y", "a"), b, c)).skippedSteps, []);
  assert.deepEqual((await run(writes("a", "y", "a"), c, b)).skippedSteps, ["c"]);
});

test("skipped-branch: a step runs although its only dependency was skipped", async () => {
  const a = { ...writes("a", "x", "a"), condition: { path: "results.route", operator: "exists" } };
  const ended = await run(a, { ...writes("b", "y", "b"), dependsOn: ["a"] });
  assert.deepEqual([ended.skippedSteps, ended.completedSteps], [["a"], ["b"]]);
});

/** Stops a workflow during the first attempt of its one step. `calls` ends each attempt. */
async function stopped(how) {
  const calls = [];
  const body = () => new Promise((resolve) => calls.push(resolve));
  const a = { ...writes("a", "x"), body, retry: { maxAttempts: 2, backoffMs: 1 } };
  const { execution, cancel } = await start([a], how === "timeout" ? 1 : undefined);
  await until(() => calls.length);
  if (how === "cancel") assert.ok((await cancel()).success);
  await until(() => execution.completedAt);
  return { execution, calls };
}

test("cancel-drain: cancelWorkflow resolves while a step is running", async () => {
  const { execution } = await stopped("cancel");
  await nextTurn();
  assert.deepEqual([execution.status, execution.currentSteps], ["cancelled", ["a"]]);
  assert.equal(execution.stepResults.has("a"), false);
});

for (const [how, status, changes, retries] of [
  ["cancel", "cancelled", "cancel-final", "cancellation"],
  ["timeout", "failed", "release-final", "quiescence"],
]) {
  test(`${changes}: after a ${how}, a late answer changes the results`, async () => {
    const { execution, calls } = await stopped(how);
    assert.deepEqual([execution.status, execution.context.results.x], [status, undefined]);
    calls[0]({ success: true, value: { value: "late" } });
    await nextTurn();
    assert.deepEqual([execution.status, execution.context.results.x], [status, "late"]);
  });

  test(`${retries}: after a ${how}, a step that fails is retried`, async () => {
    const { execution, calls } = await stopped(how);
    calls[0]({ success: false, error: new Error("failed") });
    await until(() => calls.length > 1 || execution.stepResults.has("a"));
    assert.deepEqual([execution.status, calls.length], [status, 2]);
  });
}

test("stored-status: a late failure turns a cancelled run into a failed one", async () => {
  let end;
  const body = () => new Promise((resolve) => (end = resolve));
  const { execution, cancel } = await start([{ id: "a", body }]);
  await until(() => end);
  await cancel();
  assert.equal(execution.status, "cancelled");
  end({ success: false, error: new Error("failed") });
  await until(() => execution.failedSteps.length);
  assert.equal(execution.status, "failed");
});
