// The caller who streams.

import { chunkKey } from "../streaming.mjs";
import { nameOf } from "./names.mjs";
import { only } from "./steps.mjs";

/** Runs the graph until it ends or pauses, and gives what `invoke` would. */
export async function stream(app, input, config, graph) {
  const { world } = config.configurable;
  // A gate has nothing to send if the engine has passed over its node.
  const emit = (node, writes) => writes && world.emit(node, writes);
  const streamMode = ["values", "updates", "custom"];
  let values = {};
  const interrupts = [];
  const events = await app.stream(input, { ...config, streamMode, subgraphs: true });
  for await (const [path, mode, data] of events) {
    if (mode === "custom") emit(data.node, data.writes);
    if (mode === "updates" && graph.forms.streaming === "updates") emitUpdates(data, graph, emit);
    if (path.length) continue;
    if (mode === "updates") interrupts.push(...(data.__interrupt__ ?? []));
    if (mode === "values" && !data.__interrupt__) values = data;
  }
  return interrupts.length ? { __interrupt__: interrupts } : only(graph.state_keys, values);
}

function emitUpdates(updates, { nodes }, emit) {
  if (updates.__metadata__?.cached) return; // LangGraph's mark on what it repeats after a pause
  for (const { id } of nodes.filter((node) => node.stream === "chunk")) {
    const [own, gate] = [nameOf(id), nameOf(id, "gate")];
    if (gate in updates) emit(id, updates[gate]?.[chunkKey(id)]);
    else if (own in updates && !updates[own]?.[chunkKey(id)]) emit(id, updates[own] ?? {});
  }
}
