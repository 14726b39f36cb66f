// A map is a `Send` for each item. Their results are appended to a private key, from which a last
// node moves them to their paths. A list of lists sends each inner list to a subgraph.

import { itemsOf, writesOf } from "../mapping.mjs";
import { Annotation, Command, START, Send, StateGraph } from "./engine.mjs";
import { nameOf } from "./names.mjs";
import { itemStep, only, policiesOf } from "./steps.mjs";

// Writing null empties the list for the next lap.
const results = () =>
  Annotation({ reducer: (left, right) => (right ? left.concat(right) : []), default: () => [] });

/** Gives the names of the map's first and last nodes. `schema` makes one of some state keys. */
export function addMap(builder, node, { form, keys, schema }) {
  const { over, max_items } = node.map;
  const reads = node.reads ?? keys;
  return fanOut(builder, node, form, max_items.length, {
    input: schema([...reads, over]),
    taskOf: (state) => ({ name: node.id, item: state[over], inputs: only(reads, state) }),
    finish: (all) => writesOf(node, all),
  });
}

function fanOut(builder, node, form, depth, { input, taskOf, finish }) {
  const [entry, each, exit] = ["fan", "step", "gather"].map((role) => nameOf(node.id, role));
  const key = `(results ${node.id})`;
  const route = (state) => {
    const sends = itemsOf(taskOf(state)).map((task) => new Send(each, task));
    return sends.length ? sends : exit;
  };
  if (form === "command") {
    const fan = (state) => new Command({ goto: route(state) });
    builder.addNode(entry, fan, { input, ends: [each, exit] });
  } else {
    builder.addNode(entry, () => ({})).addConditionalEdges(entry, route, [each, exit]);
  }
  const work = depth > 1 ? innerMap(node, form, depth - 1) : itemStep(node);
  const append = async (task, config) => ({ [key]: [await work(task, config)] });
  builder.addNode(each, append, depth > 1 ? {} : policiesOf(node));
  builder.addNode(exit, (state) => ({ ...finish(state[key]), [key]: null }), {
    input: Annotation.Root({ [key]: results() }),
  });
  builder.addEdge(each, exit);
  return { entry, exit };
}

function innerMap(node, form, depth) {
  const builder = new StateGraph(Annotation.Root({ task: Annotation(), all: Annotation() }));
  const { entry } = fanOut(builder, node, form, depth, {
    taskOf: (state) => state.task,
    finish: (all) => ({ all }),
  });
  const app = builder.addEdge(START, entry).compile();
  return async (task, config) => (await app.invoke({ task }, config))?.all;
}
