// A workflow is a sequence of `parallel` blocks and has no edges, so each depth of the graph
// becomes one block. A subgraph is a nested workflow. So are the body of a loop, a map that has
// siblings, and under `branches` a branch of several nodes.

import { itemsOf, writesOf } from "../mapping.mjs";
import { forks, isAnotherLapDue, layers, partsOf } from "../shapes.mjs";
import { isStreamed, withGates } from "../streaming.mjs";
import { newStep, newWorkflow } from "./engine.mjs";
import { itemStep, nameOf, read, step, write } from "./steps.mjs";

export function draw(graph, worldOf) {
  const { forms = {} } = graph;

  function inLayers(id, parts) {
    const workflow = newWorkflow(id);
    for (const layer of layers(parts)) {
      const block = layer.filter((part) => !part.loop);
      if (block.length === 1 && block[0].map) addMap(workflow, block[0]);
      else if (block.length === 1 && forms.graph === "then") workflow.then(stepOf(block[0]));
      else if (block.length && forms.graph === "branch") {
        workflow.branch(block.map((part) => [async () => true, stepOf(part)]));
      } else if (block.length) workflow.parallel(block.map(stepOf));
      for (const part of layer.filter(({ loop }) => loop)) addLoop(workflow, part);
    }
    return workflow;
  }

  function inForks(id, nodes) {
    const branch = (some) =>
      some.length > 1 ? inForks(nameOf(some[0].id, `${id} at`), some).commit() : stepOf(some[0]);
    return forks(nodes).reduce((flow, fork) => flow.parallel(fork.map(branch)), newWorkflow(id));
  }

  function stepOf(part) {
    if (part.parts) return inLayers(nameOf(part.id, "graph"), part.parts).commit();
    if (part.map) return addMap(newWorkflow(nameOf(part.id, "map")), part).commit();
    return part.sends === undefined ? step(part, worldOf) : gate(part);
  }

  function addLoop(workflow, { id, body, loop }) {
    workflow.dowhile(inLayers(id, body).commit(), async (context) =>
      isAnotherLapDue(loop, await read(context), context.iterationCount),
    );
  }

  function addMap(workflow, node) {
    const list = async (context) =>
      itemsOf({ name: node.id, item: (await read(context))[node.map.over] });
    const gather = async (context) =>
      void (await write(context, writesOf(node, context.inputData)));
    workflow.then(newStep(nameOf(node.id, "list"), list));
    return addForeach(workflow, node, 0).then(newStep(nameOf(node.id, "gather"), gather));
  }

  function addForeach(workflow, node, level) {
    const { max_items } = node.map;
    const nested = () => newWorkflow(nameOf(node.id, `each${level}`));
    let each;
    if (level + 1 < max_items.length) {
      const list = newStep(nameOf(node.id, "list"), async ({ inputData }) => itemsOf(inputData));
      each = addForeach(nested().then(list), node, level + 1).commit();
    } else {
      each = itemStep(node, worldOf);
      if (forms.map === "workflow") each = nested().then(each).commit();
    }
    const concurrency = forms.map === "serial" ? 1 : Math.max(1, max_items[level]);
    return workflow.foreach(each, { concurrency });
  }

  function gate({ id, sends }) {
    return newStep(nameOf(sends, "gate"), async (context) => {
      const chunk = { node: sends, writes: (await read(context))[id] };
      if (forms.streaming !== "writer") return chunk;
      await context.writer.write(chunk);
    });
  }

  const release = newStep("release", async (context) =>
    worldOf(context).release(withoutChunks(graph, await read(context)), { key: context.runId }),
  );
  const parts = partsOf(gatedForm(graph));
  return (graph.branches ? inForks : inLayers)("graph", parts).then(release).commit();
}

export function gatedForm(graph) {
  return withGates(graph, { always: graph.forms?.streaming === "writer" });
}

/** A state has no private keys, so the chunks that waited for their gates are in it. */
export function withoutChunks(graph, state) {
  if (!state || !isStreamed(graph)) return state;
  const gates = gatedForm(graph).nodes.filter((node) => node.sends !== undefined);
  const isGate = (key) => gates.some(({ id }) => id === key);
  return Object.fromEntries(Object.entries(state).filter(([key]) => !isGate(key)));
}
