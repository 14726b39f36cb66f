// One run of an executor: gives it a `world`, and turns what it does there into events.

import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";

import { send } from "./channel.mjs";
import { AdapterError, StepFailed } from "./errors.mjs";
import { checkedResult, resultView } from "./results.mjs";
import { asItIsNow, checkState, show, tamper } from "./values.mjs";
import { OTHER, otherWorldOf, worldOf } from "./world.mjs";

const START = "(start)";

const never = () => new Promise(() => {});

export class Run {
  /** The adapter's first mistake. Kept, as the executor may take it for a failed step. */
  mistake = null;
  policy;
  saved;

  #features;
  #quirks;
  #listeners = [];
  #waiting = new Map(); // how to end each call that has no answer yet
  #counts = new Map();
  #lastId = 0;
  #released = [];
  #result = null;
  #decided = false;
  #over = false;

  async start(Adapter, { graph, request, quirks, policy, saved, other }) {
    this.policy = policy;
    this.saved = saved;
    this.#features = [...Adapter.features];
    this.#quirks = new Map(Object.entries(quirks));
    try {
      const executor = new Adapter(graph);
      const runOther = () => executor.run(other.request, otherWorldOf(this));
      if (other?.overlaps) {
        const started = this.call(START, {});
        this.call(OTHER + START, {})
          .then(runOther)
          .catch((error) => this.crash(error));
        await started;
      } else if (other) {
        await runOther();
      }
      const result = await executor.run(request, worldOf(this));
      if (this.#decided) return;
      const checked = this.#check(() => checkedResult(result, this.#features));
      send({ type: "return", result: checked });
      this.#decided = true;
      this.#result = result;
    } catch (error) {
      this.crash(error);
    }
  }

  answer(answers) {
    for (const answer of answers) {
      if (answer.signal) this.#signal(answer);
      else this.#waiting.get(answer.id)(answer);
    }
  }

  crash(error) {
    if (this.#decided) return;
    this.#decided = true;
    send({ type: "crash", error: error instanceof Error ? String(error) : show(error) });
  }

  /** Calls that are left never settle. Rejecting them would set the executor going again. */
  end() {
    this.#over = this.#decided = true;
    const result = this.#result && asItIsNow(resultView(this.#result, this.#features));
    send({ type: "reread", released: this.#released.map(asItIsNow), result });
  }

  /** The harness knows the call by `prefix` and `node`, and the executor by `node` alone. */
  async call(node, inputs, signal, prefix = "") {
    if (this.#over) return never();
    this.#check(() => {
      if (typeof node !== "string") {
        throw new AdapterError(`world.call needs the id of a node, and got ${show(node)}`);
      }
      if (signal != null && !signal.addEventListener) {
        throw new AdapterError(`world.call needs an AbortSignal, and got ${show(signal)}`);
      }
      checkState(inputs, "the inputs given to world.call");
    });
    if (signal?.aborted) throw signal.reason;
    const id = ++this.#lastId;
    const quirk = this.#nextQuirk(prefix + node);
    send({ type: "call", id, node: prefix + node, inputs });
    if (quirk.mutates_inputs) tamper(inputs);

    return new Promise((resolve, reject) => {
      const cancel = () => {
        if (this.#over) return;
        send({ type: "cancel", id });
        if (!quirk.ignores_cancel) reject(signal.reason);
      };
      if (signal instanceof EventTarget) setMaxListeners(0, signal); // many steps may share it
      signal?.addEventListener("abort", cancel, { once: true });
      this.#waiting.set(id, ({ ok, writes }) => {
        signal?.removeEventListener("abort", cancel);
        if (ok) resolve(writes);
        else reject(new StepFailed(node, writes));
      });
    });
  }

  async release(state, boundary, key) {
    if (this.#over) return never();
    this.#check(() => checkState(state, "the state given to world.release"));
    send({ type: "release", state, boundary, key });
    this.#released.push(state);
    await nextTurn(); // a real release takes a while, and other work goes on
  }

  note(kind, data) {
    if (this.#over) return;
    this.#check(() => checkState(data, `what the world was given for "${kind}"`));
    send({ type: "note", kind, data });
  }

  /** `argumentsOf` turns the signal's data into what the callback takes. */
  listen(signal, callback, argumentsOf) {
    this.#check(() => {
      if (typeof callback === "function") return;
      throw new AdapterError(`a "${signal}" callback must be a function, not ${show(callback)}`);
    });
    this.#listeners.push({ signal, hear: (data) => callback(...argumentsOf(data)) });
    this.note("listen", { signal });
  }

  #signal({ signal, data }) {
    if (signal === "policy") this.policy = data;
    for (const { hear } of this.#listeners.filter((each) => each.signal === signal)) {
      // Not at once: the executor must not run until the whole command has been applied.
      Promise.resolve(structuredClone(data))
        .then(hear)
        .catch((error) => this.crash(error));
    }
  }

  #nextQuirk(node) {
    const count = (this.#counts.get(node) ?? 0) + 1;
    this.#counts.set(node, count);
    return this.#quirks.get(node)?.slice(0, count).at(-1) ?? {};
  }

  #check(test) {
    try {
      return test();
    } catch (error) {
      this.mistake ??= error;
      throw error;
    }
  }
}
