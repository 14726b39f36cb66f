// LangGraph.js's `StateGraph`.
//
// Surface: a stopped run's state is the channel values of its last checkpoint. `getState` would
// also show the pending writes of siblings that happened to finish first.

import { findEngine } from "./engines.mjs";
import { StepFailed } from "./errors.mjs";
import { foldLoops, isAnotherLapDue } from "./shapes.mjs";

for (const product of ["LANGSMITH", "LANGCHAIN"]) {
  process.env[`${product}_TRACING`] = process.env[`${product}_TRACING_V2`] = "false";
}

const { url, version } = findEngine("@langchain/langgraph", {
  install: "@langchain/langgraph @langchain/core zod",
});
const { Annotation, Command, MemorySaver, START, StateGraph } = await import(url);

const RELEASE = "(release)";
const NO_LIMIT = 2 ** 31 - 1;
const REDUCERS = {
  append: { reducer: (left, right) => left.concat(right), default: () => [] },
  union: { reducer: (left, right) => [...new Set([...left, ...right])].sort(), default: () => [] },
  sum: { reducer: (left, right) => left + right },
  max: { reducer: (left, right) => Math.max(left, right) },
};

// A node may not share its name with a key, and LangGraph reserves ":" and "|".
const nameOf = (id) => `step ${encodeURIComponent(id)}`;
const idOf = (name) => decodeURIComponent(name.slice("step ".length));
const routerOf = (id) => `router ${id}`;

export class LangGraphJs {
  static version = version;
  static features = [
    ...["max_parallel", "projection", "reducers", "retries", "timeouts"],
    ...["cancel", "deadline", "loops", "restart", "unwired"],
  ];

  constructor(graph) {
    this.graph = graph;
  }

  async run(request, world) {
    const { deadline_ms, durable, max_parallel, state_keys } = this.graph;
    const checkpointer = durable ? new DurableSaver(world) : new MemorySaver();
    const caller = new AbortController();
    world.onCancel(() => caller.abort());
    const config = {
      configurable: { thread_id: "run" },
      context: { world },
      durability: durable ? "sync" : undefined,
      maxConcurrency: max_parallel ?? undefined,
      recursionLimit: NO_LIMIT,
      signal: caller.signal,
      timeout: deadline_ms ?? undefined,
    };
    try {
      const app = Object.assign(compile(this.graph), { checkpointer });
      const input = (await checkpointer.get(config)) ? null : request; // null resumes the thread
      return { decision: "released", state: (await app.invoke(input, config)) ?? {} };
    } catch (error) {
      const result = decide(error);
      const values = (await checkpointer.get(config))?.channel_values ?? {};
      const state = Object.entries(values).filter(([key]) => state_keys.includes(key));
      return { ...result, state: Object.fromEntries(state) };
    }
  }
}

/** LangGraph's own saver, with its two tables kept in the store that outlives a crash. */
class DurableSaver extends MemorySaver {
  constructor(world) {
    super();
    Object.assign(this, JSON.parse(world.saved.tables ?? "{}"));
    const asText = (_, value) => (value instanceof Uint8Array ? `${Buffer.from(value)}` : value);
    const tables = { storage: this.storage, writes: this.writes };
    this.flush = () => world.save("tables", JSON.stringify(tables, asText));
  }

  put(...args) {
    return super.put(...args).finally(this.flush);
  }

  putWrites(...args) {
    return super.putWrites(...args).finally(this.flush);
  }
}

let last = {}; // a case is run many times

function compile({ max_parallel, ...graph }) {
  const definition = JSON.stringify(graph);
  if (last.definition !== definition) last = { definition, app: build(graph) };
  return last.app;
}

function build(graph) {
  const { nodes, reducers, state_keys } = graph;
  const channel = (key) => (key in reducers ? Annotation(REDUCERS[reducers[key]]) : Annotation());
  const schema = (some) => Annotation.Root(Object.fromEntries(some.map((k) => [k, channel(k)])));
  const builder = new StateGraph(schema(state_keys));
  for (const { id, reads, retries, timeout_ms, wired } of nodes) {
    const retryPolicy = { maxAttempts: retries + 1, jitter: false, logWarning: false };
    const step = (state, { context, signal }) => context.world.call(id, state, { signal });
    builder.addNode(nameOf(id), wired ? step : undefined, {
      input: reads ? schema(reads) : undefined,
      retryPolicy: retries ? retryPolicy : undefined,
      timeout: timeout_ms ?? undefined,
    });
  }
  builder.addNode(RELEASE, (state, { context, configurable }) =>
    context.world.release(state, { key: configurable.thread_id }),
  );
  const parts = foldLoops(graph);
  for (const part of parts.filter(({ loop }) => loop)) {
    addRouter(builder, part, schema([part.id, part.loop.while.path]));
  }
  connect(builder, parts, START, RELEASE);
  return builder.compile();
}

// A list of sources is a join. Separate edges would fire the target once for each.
function connect(builder, parts, from, to) {
  for (const { id, depends_on, body } of parts) {
    const sources = depends_on.length ? depends_on.map(nameOf) : from;
    if (body) connect(builder, body, sources, routerOf(id));
    else builder.addEdge(sources, nameOf(id));
  }
  const awaited = parts.flatMap((part) => part.depends_on);
  const leaves = parts.map(({ id }) => id).filter((id) => !awaited.includes(id));
  builder.addEdge(leaves.map(nameOf), to);
}

// The usual cycle: a router counts the laps in a private key, and goes back or goes on.
function addRouter(builder, { id, body, loop }, input) {
  const entries = body.filter((node) => !node.depends_on.length).map((node) => nameOf(node.id));
  const exit = nameOf(id); // a node, so that a join can wait for it
  const route = (state) => {
    const laps = (state[id] ?? 0) + 1;
    const goto = isAnotherLapDue(loop, state, laps) ? entries : exit;
    return new Command({ update: { [id]: laps }, goto });
  };
  builder.addNode(routerOf(id), route, { input, ends: [...entries, exit] });
  builder.addNode(exit, () => ({}));
}

function decide(error) {
  if (error instanceof StepFailed) return { decision: "blocked", cause: error.node };
  if (error.name === "NodeTimeoutError") return { decision: "blocked", cause: idOf(error.node) };
  if (error.name === "TimeoutError") return { decision: "blocked" };
  if (error.name === "AbortError") return { decision: "cancelled" };
  if (error.name === "InvalidUpdateError") return { decision: "conflict" };
  if (error.message.startsWith("Expected a Runnable")) return { decision: "invalid" };
  // Several steps failed, and LangGraph singles none of them out.
  if (error instanceof AggregateError && error.errors.every(decide)) return { decision: "blocked" };
  throw error;
}
