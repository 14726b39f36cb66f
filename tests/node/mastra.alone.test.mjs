// What joincheck reports of Mastra, shown without joincheck.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";

import { z } from "zod";

Object.assign(process.env, { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1" });
const { createStep, createWorkflow } = await import("@mastra/core/workflows");
const { Mastra } = await import("@mastra/core/mastra");
const { InMemoryStore } = await import("@mastra/core/storage");

const schemas = { inputSchema: z.any(), outputSchema: z.any() };

async function inParallel(bodies) {
  const step = ([id, execute]) => createStep({ id, ...schemas, execute });
  const steps = Object.entries(bodies).map(step);
  const workflow = createWorkflow({ id: "w", ...schemas }).parallel(steps).commit();
  const run = await workflow.createRun();
  return run.start({ inputData: {}, initialState: {}, outputOptions: { includeState: true } });
}

const now = (x) => (step) => step.updateState({ x });
const later = (x) => (step) => nextTurn().then(() => step.updateState({ x }));

test("conflict-exact, stable-hash: the last of two writers to finish wins", async () => {
  const one = await inParallel({ a: now("a"), b: later("b") });
  const other = await inParallel({ a: later("a"), b: now("b") });
  assert.deepEqual([one.status, one.state], ["success", { x: "b" }]);
  assert.deepEqual([other.status, other.state], ["success", { x: "a" }]);
});

test("group-commit: a sibling's write stays after a failure", async () => {
  const { status, state } = await inParallel({ a: () => Promise.reject(Error()), b: later("b") });
  assert.deepEqual([status, state], ["failed", { x: "b" }]);
});

test("isolation: a step that changes what getState gave changes the state", async () => {
  const a = async ({ getState }) => void ((await getState()).changed = true);
  assert.deepEqual((await inParallel({ a })).state, { changed: true });
});

function besideANestedWorkflow(inner, sibling) {
  const step = (id, execute) => createStep({ id, ...schemas, execute });
  const nested = createWorkflow({ id: "nested", ...schemas }).then(step("inner", inner)).commit();
  const fork = [nested, step("sibling", sibling)];
  return createWorkflow({ id: "w", ...schemas }).parallel(fork).commit();
}

test("deletion: a nested workflow brings back a key that its sibling removed", async () => {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const after = async (old) => {
    const sibling = (step) => pause(50).then(() => step.updateState({ old }));
    const run = await besideANestedWorkflow(() => pause(200), sibling).createRun();
    const options = { initialState: { old: "old" }, outputOptions: { includeState: true } };
    return (await run.start({ inputData: {}, ...options })).state.old;
  };
  assert.deepEqual([await after("new"), await after(undefined)], ["new", "old"]);
});

test("restart-result: a run cannot restart if its nested workflow was not yet saved", async () => {
  async function hosted(rows) {
    const storage = new InMemoryStore();
    const runs = await storage.getStore("workflows");
    for (const row of rows) await runs.persistWorkflowSnapshot(JSON.parse(row));
    const w = besideANestedWorkflow(async () => 1, async () => 1);
    new Mastra({ workflows: { w }, storage, logger: false });
    return { runs, run: await w.createRun({ runId: "run" }) };
  }
  const { runs, run } = await hosted([]);
  const [rows, persist] = [[], runs.persistWorkflowSnapshot.bind(runs)];
  runs.persistWorkflowSnapshot = ({ workflowName, runId, snapshot, ...rest }) => {
    rows.push(JSON.stringify({ workflowName, runId, snapshot }));
    return persist({ workflowName, runId, snapshot, ...rest });
  };
  assert.equal((await run.start({ inputData: {} })).status, "success");

  const errors = [];
  for (let kept = 1; kept < rows.length; kept++) {
    const { run } = await hosted(rows.slice(0, kept));
    if (run.workflowRunStatus === "running") errors.push((await run.restart()).error?.message);
  }
  assert.ok(errors.includes("This workflow run was not active"));
});
