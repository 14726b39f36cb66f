// The `WorkflowOrchestrator` of Agentic QE. Steps read through `inputMapping` and write through
// `outputMapping`. The state is `results.state`, since `results` also holds each step's output.
//
// Surface: `context.results` in what `getWorkflowStatus` gives once the run has ended. A
// cancelled run has ended when `cancelWorkflow` resolves: it has its status and `completedAt` then.
// The stored status is that same object's.
//
// It has no maps, subgraphs, any-joins or streams. A rollback does not stand in for its step, and
// an approval comes after its step and carries no answer, so it has no handlers or pauses either.

import { findEngine } from "./engines.mjs";

const { url, version } = findEngine("agentic-qe", { install: "--ignore-scripts agentic-qe" });
// The module alone, without the rest of the platform that the package's index would load.
const { WorkflowOrchestrator, WorkflowEvents } = await import(
  new URL("coordination/workflow-orchestrator.js", url)
);

const DOMAIN = "test-execution"; // a step must belong to one of a fixed list
const NO_LIMIT = 2 ** 31 - 1;
const CONFIG = {
  enableEventTriggers: false,
  persistExecutions: true,
  defaultStepTimeout: NO_LIMIT,
  defaultWorkflowTimeout: NO_LIMIT,
};
const STATUSES = { completed: "released", failed: "blocked" };

const nameOf = (id) => `step ${id}`;
const stored = (path) => `results.state.${path}`;
const condition = ({ path, equals }) => ({ path: stored(path), operator: "eq", value: equals });

export class AgenticQe {
  static version = version;
  static features = [
    ...["nested_paths", "optional", "projection", "retries", "timeouts"],
    ...["cancel", "conditions", "deadline", "unwired"],
    ...["reuse", "overlap", "status"],
  ];

  constructor(graph) {
    this.nodes = graph.nodes;
    const steps = graph.nodes.map((node) => ({
      ...step(nameOf(node.id), node.depends_on),
      inputMapping: mapping(node.reads ?? graph.state_keys, (path) => [path, stored(path)]),
      outputMapping: mapping(node.writes, (path, index) => [index, `state.${path}`]),
      condition: node.when && condition(node.when),
      continueOnFailure: !node.required,
      timeout: node.timeout_ms ?? undefined,
      retry: { maxAttempts: node.retries + 1, backoffMs: 1000 },
    }));
    const everyNode = graph.nodes.map(({ id }) => id);
    steps.push(step("release", everyNode));

    const engine = (this.engine = orchestrator());
    for (const { id, writes } of graph.nodes.filter((node) => node.wired)) {
      engine.registerAction(DOMAIN, nameOf(id), async (inputs, { input }) => {
        const written = await input.world.call(id, inputs);
        return { success: true, value: writes.map((path) => written[path]) };
      });
    }
    engine.registerAction(DOMAIN, "release", async (_, { input, results }) => {
      await input.world.release(results.state);
      return { success: true };
    });
    const timeout = graph.deadline_ms ?? undefined;
    unwrap(engine.registerWorkflow({ id: "graph", name: "graph", steps, timeout }));
  }

  async run(request, world) {
    const { engine } = this;
    const input = { request, world };
    const saved = new Promise((resolve) => (input.onSaved = resolve));
    const executionId = unwrap(await engine.executeWorkflow("graph", input));
    const cancelled = new Promise(world.onCancel).then(() => engine.cancelWorkflow(executionId));
    await Promise.race([saved, cancelled]);

    const { status, context, failedSteps } = engine.getWorkflowStatus(executionId);
    const { state } = context.results;
    if (status === "completed") return { decision: "released", state };
    if (status === "cancelled") return { decision: "cancelled", state };
    const cause = this.nodes.find((node) => node.required && failedSteps.includes(nameOf(node.id)));
    return { decision: "blocked", state, cause: cause?.id };
  }
}

/** Each run's `input` holds its request, its world, and what to call when it is saved. */
function orchestrator() {
  const bus = {
    async publish({ type, payload }) {
      if (type !== WorkflowEvents.WorkflowStarted) return;
      const execution = engine.getWorkflowStatus(payload.executionId);
      const { input, results } = execution.context;
      // Input and results are separate stores. A step that seeded one from the other would
      // precede the roots, and only roots run in parallel.
      results.state = input.request;
      watchStatus(execution, input.world);
    },
  };
  // No event tells that a failed run has ended, but every run is saved when it does.
  const memory = { set: (_, execution) => execution.context.input.onSaved() };
  const engine = new WorkflowOrchestrator(bus, memory, null, CONFIG);
  return engine;
}

function watchStatus(execution, world) {
  let { status } = execution;
  const set = (next) => {
    status = next;
    world.storeStatus(STATUSES[status] ?? status);
  };
  Object.defineProperty(execution, "status", { get: () => status, set });
  set(status);
}

function step(name, after) {
  return { id: name, name, domain: DOMAIN, action: name, dependsOn: after.map(nameOf) };
}

function mapping(paths, entry) {
  return Object.fromEntries(paths.map(entry));
}

function unwrap({ success, value, error }) {
  if (!success) throw error;
  return value;
}
