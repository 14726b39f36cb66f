// What joincheck reports of Mastra, shown without joincheck.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn, setTimeout as pause } from "node:timers/promises";

import { z } from "zod";

Object.assign(process.env, { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1" });
const { createStep, createWorkflow } = await import("@mastra/core/workflows");
const { Mastra } = await import("@mastra/core/mastra");
const { InMemoryStore } = await import("@mastra/core/storage");

const schemas = { inputSchema: z.any(), outputSchema: z.any() };
const outputOptions = { includeState: true };
const newStep = (id, execute) => createStep({ id, ...schemas, execute });
const newWorkflow = (id) => createWorkflow({ id, ...schemas });

const inline = (fill) => fill(newWorkflow("w"));
const nested = (fill) => newWorkflow("w").then(fill(newWorkflow("nested"))).commit();

async function inParallel(bodies) {
  const steps = Object.entries(bodies).map(([id, execute]) => newStep(id, execute));
  const run = await newWorkflow("w").parallel(steps).commit().createRun();
  return run.start({ inputData: {}, initialState: {}, outputOptions });
}

/** A run of `w`, on a store that starts with these rows. */
async function hosted(w, rows = []) {
  const storage = new InMemoryStore();
  const runs = await storage.getStore("workflows");
  for (const row of rows) await runs.persistWorkflowSnapshot(JSON.parse(row));
  new Mastra({ workflows: { w }, storage, logger: false });
  return { runs, run: await w.createRun({ runId: "run" }) };
}

/** The result of a whole run, and the rows that it saved, in their order. */
async function recorded(w, initialState) {
  const { runs, run } = await hosted(w);
  const [rows, persist] = [[], runs.persistWorkflowSnapshot.bind(runs)];
  runs.persistWorkflowSnapshot = ({ workflowName, runId, snapshot, ...rest }) => {
    rows.push(JSON.stringify({ workflowName, runId, snapshot }));
    return persist({ workflowName, runId, snapshot, ...rest });
  };
  return { result: await run.start({ inputData: {}, initialState, outputOptions }), rows };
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
  const child = newWorkflow("nested").then(newStep("inner", inner)).commit();
  return newWorkflow("w").parallel([child, newStep("sibling", sibling)]).commit();
}

test("deletion: a nested workflow brings back a key that its sibling removed", async () => {
  const after = async (old) => {
    const sibling = (step) => pause(50).then(() => step.updateState({ old }));
    const run = await besideANestedWorkflow(() => pause(200), sibling).createRun();
    const options = { initialState: { old: "old" }, outputOptions };
    return (await run.start({ inputData: {}, ...options })).state.old;
  };
  assert.deepEqual([await after("new"), await after(undefined)], ["new", "old"]);
});

test("restart-result: a run cannot restart if its nested workflow was not yet saved", async () => {
  const draw = () => besideANestedWorkflow(async () => 1, async () => 1);
  const { result, rows } = await recorded(draw());
  assert.equal(result.status, "success");

  const errors = [];
  for (let kept = 1; kept < rows.length; kept++) {
    const { run } = await hosted(draw(), rows.slice(0, kept));
    if (run.workflowRunStatus === "running") errors.push((await run.restart()).error?.message);
  }
  assert.ok(errors.includes("This workflow run was not active"));
});

test("map-join: a restarted nested workflow undoes what its sibling had written", async () => {
  const sibling = (step) => step.updateState({ x: "new" });
  const draw = () => besideANestedWorkflow(() => pause(200), sibling);
  const { result, rows } = await recorded(draw(), { x: "old" });
  const hasSibling = (row) => JSON.parse(row).snapshot.context.sibling?.status === "success";
  const isInnerRunning = (row) => JSON.parse(row).snapshot.context.inner?.status === "running";
  const kept = Math.max(rows.findIndex(hasSibling), rows.findIndex(isInnerRunning)) + 1;
  assert.equal(JSON.parse(rows.find(hasSibling)).snapshot.value.x, "new");

  const { run } = await hosted(draw(), rows.slice(0, kept));
  const restarted = await run.restart({ outputOptions });
  assert.deepEqual(result.state, { x: "new" });
  assert.deepEqual([restarted.status, restarted.state], ["success", { x: "old" }]);
});

test("pause-answer: forEachIndex does not reach a foreach in a nested workflow", async () => {
  async function answered(wrap) {
    const items = [];
    const ask = newStep("ask", async ({ inputData, resumeData, suspend }) =>
      resumeData ? items.push(inputData) : suspend({}),
    );
    const { run } = await hosted(wrap((flow) => flow.foreach(ask, { concurrency: 2 }).commit()));
    const { suspended } = await run.start({ inputData: ["p", "q"] });
    await run.resume({ step: suspended[0], forEachIndex: 0, resumeData: { ok: true } });
    return items;
  }
  assert.deepEqual(await answered(inline), ["p"]);
  assert.deepEqual(await answered(nested), ["p", "q"]);
});

test("pause-answer: a foreach within a foreach keeps the label of an answered item", async () => {
  async function labelsLeft(wrap, inputData) {
    const ask = newStep("ask", async ({ inputData, resumeData, suspend }) =>
      resumeData ? inputData : suspend({}, { resumeLabel: inputData }),
    );
    const { run } = await hosted(wrap((flow) => flow.foreach(ask, { concurrency: 2 }).commit()));
    await run.start({ inputData });
    const options = { resumeData: { ok: true }, outputOptions: { includeResumeLabels: true } };
    return Object.keys((await run.resume({ label: "p", ...options })).resumeLabels);
  }
  const inAForeach = (fill) => newWorkflow("w").foreach(fill(newWorkflow("nested"))).commit();
  assert.deepEqual(await labelsLeft(inline, ["p", "q"]), ["q"]);
  assert.deepEqual(await labelsLeft(inAForeach, [["p", "q"]]), ["p", "q"]);
});

test("subgraph-result: a key that a nested workflow removes stays in its parent", async () => {
  async function stateAfter(wrap) {
    const remove = newStep("remove", (step) => step.updateState({ x: undefined, y: "new" }));
    return (await recorded(wrap((flow) => flow.then(remove).commit()), { x: "old" })).result.state;
  }
  assert.deepEqual(await stateAfter(inline), { y: "new" });
  assert.deepEqual(await stateAfter(nested), { x: "old", y: "new" });
});

test("pause-resume: resuming one step loses the label of its suspended sibling", async () => {
  const ask = (id) =>
    newStep(id, ({ resumeData, suspend }) =>
      suspend({}, { resumeLabel: `${id} ${resumeData ? "second" : "first"}` }),
    );
  const { run } = await hosted(newWorkflow("w").parallel([ask("a"), ask("b")]).commit());
  const options = { resumeData: { ok: true }, outputOptions: { includeResumeLabels: true } };
  await run.start({ inputData: {} });
  const { suspended, resumeLabels } = await run.resume({ label: "b first", ...options });
  assert.deepEqual([suspended, Object.keys(resumeLabels)], [[["a"], ["b"]], ["b second"]]);
  await assert.rejects(run.resume({ label: "a first", ...options }), /Multiple suspended steps/);
});
