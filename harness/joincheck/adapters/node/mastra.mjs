// Mastra's workflows, on the default engine.
//
// Surface: the workflow state that `run.start` returns with `outputOptions.includeState`, and the
// status in the run's snapshot.
//
// It has no any-join, since a block waits for all its steps, and no handler for one step's error.

import { Questions } from "./asking.mjs";
import { StepFailed } from "./errors.mjs";
import { hear } from "./mastra/chunks.mjs";
import { draw, withoutChunks } from "./mastra/drawing.mjs";
import { RequestContext, has, register, version } from "./mastra/engine.mjs";
import { pendingIn } from "./mastra/resuming.mjs";
import { storeOf } from "./mastra/stores.mjs";
import { isStreamed } from "./streaming.mjs";

const outputOptions = { includeState: true, includeResumeLabels: true };
const STATUSES = {
  suspended: "paused",
  success: "released",
  failed: "blocked",
  canceled: "cancelled",
};

export class Mastra {
  static version = version;
  static slow = true;
  static features = [
    ...["retries", "branches", "cancel", "loops", "restart", "unwired"],
    ...["map", "subgraphs", "streaming", "pause", "reload", "reuse", "overlap", "status"],
    ...(has.updateState ? ["projection", "deletes"] : []),
  ];
  static forms = {
    graph: ["parallel", "then", "branch"],
    map: ["step", "serial", "workflow"],
    streaming: ["result", "writer"],
    pause: ["path", "label"],
  };

  #graph;
  #engine;
  #worlds = new Map(); // by run id, since a request context holds only what can be stored

  constructor(graph) {
    this.#graph = graph;
  }

  async run(request, world) {
    const runId = `run ${this.#worlds.size + 1}`;
    this.#worlds.set(runId, world);
    let engine;
    try {
      engine = await (this.#engine ??= this.#host(Object.values(world.saved ?? {})));
    } catch (error) {
      if (error.message.startsWith("Invalid input")) return { decision: "invalid" };
      throw error;
    }
    for (const row of engine.rows()) if (row.runId === runId) this.#reportStatus(row);
    let run = await engine.workflow.createRun({ runId });
    world.onCancel(() => run.cancel());
    const requestContext = new RequestContext([["run", runId]]);
    const first = { inputData: {}, initialState: request, requestContext, outputOptions };
    const drive = (plain, streamed, options) =>
      isStreamed(this.#graph)
        ? hear(run[streamed](options), this.#graph, world)
        : run[plain](options);
    let result = await (run.workflowRunStatus === "pending"
      ? drive("start", "stream", first)
      : restart(run, engine, { requestContext, outputOptions }));
    const questions = new Questions(world);
    while (result.status === "suspended") {
      const pending = pendingIn(result, this.#graph, questions.unanswered);
      const [{ key, answer }] = await questions.answers(pending, 1); // a resumption takes one
      if (this.#graph.reload) {
        engine = await this.#host(engine.rows().map((row) => JSON.stringify(row)));
        run = await engine.workflow.createRun({ runId });
      }
      const options = { ...key, resumeData: { answer }, outputOptions };
      result = await drive("resume", "resumeStream", options);
    }
    return { ...decide(result), state: withoutChunks(this.#graph, result.state) };
  }

  async #host(saved) {
    const worldOf = ({ requestContext }) => this.#worlds.get(requestContext.get("run"));
    const workflow = draw(this.#graph, worldOf);
    const { storage, rows } = await storeOf(saved, (row) => {
      const key = `${row.workflowName} ${row.runId}`;
      if (this.#graph.durable) this.#worlds.get("run 1").save(key, JSON.stringify(row));
      this.#reportStatus(row);
    });
    register(workflow, storage);
    return { workflow, rows };
  }

  #reportStatus({ workflowName, runId, snapshot }) {
    if (workflowName !== "graph") return;
    this.#worlds.get(runId).storeStatus(STATUSES[snapshot.status] ?? "running");
  }
}

/** Older releases refuse to restart a run that had ended, and leave the caller to look it up. */
function restart(run, engine, options) {
  const { snapshot } = engine.rows().find((row) => row.workflowName === "graph");
  const { status, error, context: steps, value: state } = snapshot;
  return run.restart(options).catch((refusal) => {
    if (!["success", "failed"].includes(status)) throw refusal;
    return { status, error, steps, state };
  });
}

function decide({ status, error, steps }) {
  if (status === "success") return { decision: "released" };
  if (status === "canceled") return { decision: "cancelled" };
  // The error comes back serialised, without its class.
  if (error?.name === StepFailed.name) return { decision: "blocked", cause: error.node };
  // A failed run is saved once before its error is, and a restart may find that snapshot.
  const hasFailed = (each) => each.error?.name === StepFailed.name;
  if (Object.values(steps).some(hasFailed)) return { decision: "blocked" };
  throw new Error(`the workflow ended as "${status}": ${error?.message}`);
}
