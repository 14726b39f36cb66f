// What a suspended run asks, each question with the options of `resume` that name it.

import { isStreamed } from "../streaming.mjs";

/** `unanswered` is what the caller has been asked before, and has not yet answered. */
export function pendingIn({ resumeLabels, steps, suspended }, graph, unanswered) {
  if (usesLabels(graph) && resumeLabels) {
    const told = Object.keys(resumeLabels).map((label) => ({ key: { label }, name: label }));
    return [...unanswered, ...told];
  }
  return suspended.map((step) => {
    const { question, forEachIndex } = steps[step[0]].suspendPayload ?? {};
    if (!question) throw new Error(`${step.at(-1)} is suspended, and has lost its suspendPayload`);
    return { key: { step, forEachIndex }, name: question };
  });
}

// `resumeStream` takes no label, and one `forEachIndex` cannot name an item in a list of lists.
function usesLabels(graph) {
  const needsLabel = ({ asks, map }) => asks && map?.max_items.length > 1;
  return !isStreamed(graph) && (graph.forms?.pause === "label" || graph.nodes.some(needsLabel));
}
