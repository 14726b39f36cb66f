// LangGraph.js's `StateGraph`.
//
// Surface: a stopped run's state is the channel values of its last checkpoint. `getState` would
// also show the pending writes of siblings that happened to finish first.
//
// It has no any-join: a node with separate edges runs once for each superstep that reaches it.
// Only LangGraph's server stores a status for a run.

import { Questions } from "./asking.mjs";
import { StepFailed } from "./errors.mjs";
import { stream } from "./langgraph-js/chunks.mjs";
import { draw } from "./langgraph-js/drawing.mjs";
import { Command, MemorySaver, has, version } from "./langgraph-js/engine.mjs";
import { idOf } from "./langgraph-js/names.mjs";
import { DurableSaver, reloaded } from "./langgraph-js/savers.mjs";
import { only } from "./langgraph-js/steps.mjs";
import { isStreamed } from "./streaming.mjs";

const NO_LIMIT = 2 ** 31 - 1;

export class LangGraphJs {
  static version = version;
  static slow = true;
  static features = [
    ...["max_parallel", "projection", "reducers", "retries"],
    ...["cancel", "deadline", "loops", "unwired"],
    ...["map", "subgraphs", "streaming", "reuse", "overlap"],
    ...(has.timeouts ? ["timeouts"] : []),
    ...(has.durability ? ["restart"] : []),
    ...(has.handlers ? ["handlers"] : []),
    ...(has.interruptIds ? ["pause", "reload"] : []),
  ];
  static forms = {
    map: ["send", "command"],
    subgraphs: ["node", "call"],
    streaming: ["updates", "custom"],
    ...(has.defer && { graph: ["edges", "deferred"] }),
    ...(has.handlers && { handlers: ["inline", "goto"] }),
    ...(has.interruptIds && { pause: ["by-id", "bare"] }),
  };

  #graph;
  #app;
  #runs = 0;

  constructor(graph) {
    this.#graph = graph;
  }

  async run(request, world) {
    const { deadline_ms, durable, max_parallel, state_keys } = this.#graph;
    const caller = new AbortController();
    world.onCancel(() => caller.abort());
    const config = {
      configurable: { thread_id: `run ${++this.#runs}`, world },
      durability: durable ? "sync" : undefined,
      maxConcurrency: max_parallel ?? undefined,
      recursionLimit: NO_LIMIT,
      signal: caller.signal,
      timeout: deadline_ms ?? undefined,
    };
    let app;
    try {
      app = this.#app ??= this.#compile(durable ? new DurableSaver(world) : new MemorySaver());
      const isSaved = durable && (await app.checkpointer.get(config));
      let result = await this.#invoke(app, isSaved ? null : request, config); // null resumes
      const questions = new Questions(world);
      while (result.__interrupt__) {
        const resume = await this.#resumeValue(result.__interrupt__, questions);
        if (this.#graph.reload) app = this.#compile(reloaded(app.checkpointer));
        result = await this.#invoke(app, new Command({ resume }), config);
      }
      return { decision: "released", state: result };
    } catch (error) {
      const result = decide(error, caller.signal);
      const values = (await app?.checkpointer.get(config))?.channel_values ?? {};
      return { ...result, state: only(state_keys, values) };
    }
  }

  #compile(checkpointer) {
    return draw(this.#graph).compile({ checkpointer });
  }

  async #invoke(app, input, config) {
    if (isStreamed(this.#graph)) return stream(app, input, config, this.#graph);
    return (await app.invoke(input, config)) ?? {};
  }

  /** An answer may go without its interrupt's id only if no other is open. */
  async #resumeValue(interrupts, questions) {
    const pending = interrupts.map(({ id, value }) => ({ key: id, name: value }));
    const answers = await questions.answers(pending);
    if (this.#graph.forms?.pause === "bare" && pending.length === 1) return answers[0].answer;
    return Object.fromEntries(answers.map(({ key, answer }) => [key, answer]));
  }
}

function decide(error, caller) {
  if (error instanceof StepFailed) return { decision: "blocked", cause: error.node };
  if (error.name === "NodeTimeoutError") return { decision: "blocked", cause: idOf(error.node) };
  if (error.name === "TimeoutError") return { decision: "blocked" };
  if (error.name === "AbortError") return { decision: "cancelled" };
  // Older releases do not say whether it was the caller or the deadline.
  if (/^Abort(ed)?$/.test(error.message)) {
    return { decision: caller.aborted ? "cancelled" : "blocked" };
  }
  if (error.name === "InvalidUpdateError") return { decision: "conflict" };
  if (error.message.startsWith("Expected a Runnable")) return { decision: "invalid" };
  // Several steps failed, and LangGraph singles none of them out.
  if (error instanceof AggregateError && error.errors.every((each) => decide(each, caller))) {
    return { decision: "blocked" };
  }
  throw error;
}
