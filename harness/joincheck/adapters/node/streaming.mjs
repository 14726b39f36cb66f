// The topology of a stream: a chunk that has to wait is sent by a gate, which joins its node with
// the checks.

import { ancestry, layers } from "./shapes.mjs";

/** The key that holds a node's writes until its gate sends them. It is the gate's id too. */
export const chunkKey = (id) => `(chunk ${id})`;

export const isStreamed = (graph) => graph.nodes.some((node) => node.stream);

/**
 * The graph with a node `{ id, depends_on, sends }` for each gate, and `gated` set on the node that
 * it sends for. Unless `always`, a chunk node that comes after every check gets no gate.
 */
export function withGates(graph, { always }) {
  if (!isStreamed(graph)) return graph;
  const ancestors = ancestry(graph.nodes);
  const checks = graph.nodes.filter((node) => node.stream === "check").map(({ id }) => id);
  const gates = [];
  for (const { id, stream } of layers(graph.nodes).flat()) {
    if (stream !== "chunk") continue;
    const isAbove = (other) => ancestors.get(id).has(other);
    const earlier = gates.filter((gate) => isAbove(gate.sends)).map((gate) => gate.id);
    const awaited = [...checks.filter((check) => !isAbove(check)), ...earlier];
    if (always || awaited.length) {
      gates.push({ id: chunkKey(id), depends_on: [id, ...awaited], sends: id });
    }
  }
  const mark = (node) => ({ ...node, gated: gates.some((gate) => gate.sends === node.id) });
  return { ...graph, nodes: [...graph.nodes.map(mark), ...gates] };
}
