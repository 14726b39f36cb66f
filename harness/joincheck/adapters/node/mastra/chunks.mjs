// The caller who streams.

import { gatedForm } from "./drawing.mjs";
import { nameOf } from "./steps.mjs";

const EVENTS = { result: "workflow-step-result", writer: "workflow-step-output" };

/** Reads a stream until the run ends or suspends, and gives its result. */
export async function hear(output, graph, world) {
  const senders = gatedForm(graph).nodes.flatMap(({ id, gated, sends, stream }) => {
    if (sends !== undefined) return nameOf(sends, "gate");
    return stream === "chunk" && !gated ? nameOf(id) : [];
  });
  for await (const event of output.fullStream) {
    if (event.type !== EVENTS[graph.forms.streaming]) continue;
    const { id, stepName, output: chunk } = event.payload;
    // A step of a nested workflow has that workflow's id and a dot before its own.
    if (chunk?.writes && senders.includes((id ?? stepName).split(".").at(-1))) {
      world.emit(chunk.node, chunk.writes);
    }
  }
  return output.result;
}
