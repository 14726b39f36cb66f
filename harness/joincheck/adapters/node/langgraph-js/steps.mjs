// The functions of the nodes that call the world.

import { ANSWERS, questionName } from "../asking.mjs";
import { ITEM } from "../mapping.mjs";
import { chunkKey } from "../streaming.mjs";
import { interrupt } from "./engine.mjs";

export function step(node) {
  return async (state, config) => {
    const writes = await attempt(node, node.id, state, config);
    return node.gated ? { ...writes, [chunkKey(node.id)]: writes } : writes;
  };
}

/** Gives the writes of one item of a map. */
export function itemStep(node) {
  return ({ name, item, inputs }, config) =>
    attempt(node, name, { ...inputs, [ITEM]: item }, config);
}

export function release(state, { configurable }) {
  return configurable.world.release(state, { key: configurable.thread_id });
}

export function only(keys, state) {
  return Object.fromEntries(Object.entries(state).filter(([key]) => keys.includes(key)));
}

export function policiesOf({ retries, timeout_ms }) {
  const retryPolicy = { maxAttempts: retries + 1, jitter: false, logWarning: false };
  return { retryPolicy: retries ? retryPolicy : undefined, timeout: timeout_ms ?? undefined };
}

function attempt({ asks = 0 }, name, inputs, { configurable, signal }) {
  const answers = Array.from({ length: asks }, (_, index) =>
    interrupt(questionName(name, index + 1)),
  );
  return configurable.world.call(name, asks ? { ...inputs, [ANSWERS]: answers } : inputs, {
    signal,
  });
}
