// Mastra's workflows, on the default engine. A workflow is a sequence of `parallel` blocks and has
// no edges, so each depth of the graph becomes one block. The body of a loop, and under `branches`
// a branch of several nodes, is a nested workflow.
//
// Surface: the workflow state that `run.start` returns with `outputOptions.includeState`.

import { findEngine } from "./engines.mjs";
import { StepFailed } from "./errors.mjs";
import { foldLoops, forks, isAnotherLapDue, layers } from "./shapes.mjs";

Object.assign(process.env, { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1" });

const install = "@mastra/core zod";
const find = (part) => findEngine("@mastra/core", { entry: `@mastra/core/${part}`, install });
const core = find("workflows");
const { createStep, createWorkflow } = await import(core.url);
const { Mastra: Host } = await import(find("mastra").url);
const { InMemoryStore } = await import(find("storage").url);
const { z } = await import(findEngine("zod", { install }).url);

const SCHEMAS = { inputSchema: z.any(), outputSchema: z.any() };
const SILENT = { debug() {}, info() {}, warn() {}, error() {}, trackException() {} };

export class Mastra {
  static version = core.version;
  static features = [
    ...["projection", "retries"],
    ...["branches", "cancel", "deletes", "loops", "restart", "unwired"],
  ];

  constructor(graph) {
    this.graph = graph;
  }

  async run(request, world) {
    let workflow;
    try {
      workflow = build(this.graph, world);
    } catch (error) {
      if (error.message.startsWith("Invalid input")) return { decision: "invalid" };
      throw error;
    }
    if (this.graph.durable) {
      new Host({ workflows: { workflow }, storage: await durableStore(world), logger: false });
    }
    const run = await workflow.createRun({ runId: "run" });
    world.onCancel(() => run.cancel());
    const outputOptions = { includeState: true };
    const { status, state, error, steps } = await (run.workflowRunStatus === "pending"
      ? run.start({ inputData: {}, initialState: request, outputOptions })
      : run.restart({ outputOptions }));
    if (status === "success") return { decision: "released", state };
    if (status === "canceled") return { decision: "cancelled", state };
    // The error comes back serialised, without its class.
    if (error?.name === StepFailed.name) return { decision: "blocked", state, cause: error.node };
    // A failed run is saved once before its error is, and a restart may find that snapshot.
    const hasFailed = (each) => each.error?.name === StepFailed.name;
    if (Object.values(steps).some(hasFailed)) return { decision: "blocked", state };
    throw new Error(`the workflow ended as "${status}": ${error?.message}`);
  }
}

function build(graph, world) {
  const inLayers = (id, parts) => {
    const workflow = emptyWorkflow(id);
    for (const layer of layers(parts)) {
      const nodes = layer.filter((part) => !part.loop);
      if (nodes.length) workflow.parallel(nodes.map((node) => step(node, world)));
      for (const { id, body, loop } of layer.filter((part) => part.loop)) {
        workflow.dowhile(inLayers(id, body).commit(), async ({ getState, iterationCount }) =>
          isAnotherLapDue(loop, await getState(), iterationCount),
        );
      }
    }
    return workflow;
  };
  const inForks = (id, nodes) => {
    const branch = (some) =>
      some.length > 1 ? inForks(`${id} at ${some[0].id}`, some).commit() : step(some[0], world);
    return forks(nodes).reduce((flow, fork) => flow.parallel(fork.map(branch)), emptyWorkflow(id));
  };
  const execute = async ({ getState, runId }) => world.release(await getState(), { key: runId });
  const steps = (graph.branches ? inForks : inLayers)("graph", foldLoops(graph));
  return steps.then(createStep({ id: "release", ...SCHEMAS, execute })).commit();
}

function emptyWorkflow(id) {
  const workflow = createWorkflow({ id, ...SCHEMAS });
  workflow.__setLogger(SILENT); // it logs each failed step
  return workflow;
}

function step({ id, deletes, reads, retries, wired }, world) {
  const removals = Object.fromEntries(deletes.map((key) => [key, undefined]));
  // `updateState` takes only what changed. `setState` would write back a stale whole.
  const execute = async ({ getState, updateState, abortSignal: signal }) => {
    try {
      const writes = await world.call(id, await getState(reads ?? undefined), { signal });
      await updateState({ ...writes, ...removals });
    } catch (error) {
      if (error instanceof StepFailed) await updateState(error.writes);
      throw error;
    }
  };
  return createStep({ id: `step ${id}`, ...SCHEMAS, retries, ...(wired && { execute }) });
}

/** Mastra's own store, with each snapshot also kept in the one that outlives a crash. */
async function durableStore(world) {
  const storage = new InMemoryStore();
  const runs = await storage.getStore("workflows");
  const persist = runs.persistWorkflowSnapshot.bind(runs);
  for (const row of Object.values(world.saved)) await persist(JSON.parse(row));
  runs.persistWorkflowSnapshot = async (row) => {
    const { workflowName, runId, snapshot } = row;
    const text = JSON.stringify({ workflowName, runId, snapshot });
    const written = await persist(row);
    if (written) world.save(`${workflowName} ${runId}`, text);
    return written;
  };
  return storage;
}
