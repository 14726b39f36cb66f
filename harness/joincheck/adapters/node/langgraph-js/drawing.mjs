// Draws a graph as a `StateGraph`.

import { isAnotherLapDue, partsOf } from "../shapes.mjs";
import { chunkKey, withGates } from "../streaming.mjs";
import { Annotation, Command, START, StateGraph } from "./engine.mjs";
import { addMap } from "./maps.mjs";
import { RELEASE, nameOf } from "./names.mjs";
import { only, policiesOf, release, step } from "./steps.mjs";

const REDUCERS = {
  append: { reducer: (left, right) => left.concat(right), default: () => [] },
  union: { reducer: (left, right) => [...new Set([...left, ...right])].sort(), default: () => [] },
  sum: { reducer: (left, right) => left + right },
  max: { reducer: (left, right) => Math.max(left, right) },
};

const nothing = () => ({});

export function draw(graph) {
  const { forms = {}, state_keys } = graph;
  const drawing = new Drawing(graph);
  const { nodes, ...rest } = withGates(graph, { always: forms.streaming === "custom" });
  const ends = drawing.addAll(partsOf({ ...rest, nodes: nodes.filter((node) => !node.handler) }));
  const defer = forms.graph === "deferred";
  drawing.builder.addNode(RELEASE, release, { input: drawing.schema(state_keys), defer });
  // A deferred node waits until nothing else is left to run, and needs no join.
  for (const sources of defer ? ends : [ends]) drawing.builder.addEdge(sources, RELEASE);
  return drawing.builder;
}

/** One `StateGraph`. Each `add…` gives the names of the nodes at which a part begins and ends. */
class Drawing {
  #graph;
  #forms;
  #channels = new Map();

  constructor(graph, outputs) {
    this.#graph = graph;
    this.#forms = graph.forms ?? {};
    const state = this.schema(graph.state_keys);
    this.builder = new StateGraph(
      outputs ? { stateSchema: state, input: state, output: this.schema(outputs) } : state,
    );
  }

  schema(keys) {
    const { reducers } = this.#graph;
    for (const key of keys.filter((each) => !this.#channels.has(each))) {
      this.#channels.set(key, key in reducers ? Annotation(REDUCERS[reducers[key]]) : Annotation());
    }
    return Annotation.Root(Object.fromEntries(keys.map((key) => [key, this.#channels.get(key)])));
  }

  /** Adds the parts with the edges among them, and gives the nodes at which they end. */
  addAll(parts) {
    const { entries, ends } = this.#connect(parts);
    for (const entry of entries) this.builder.addEdge(START, entry);
    return ends;
  }

  #connect(parts) {
    const added = new Map(parts.map((part) => [part.id, this.#add(part)]));
    const entriesOf = ({ id }) => [added.get(id).entry].flat();
    const exitOf = (id) => added.get(id).exit;
    for (const part of parts.filter(({ depends_on }) => depends_on.length)) {
      // A list of sources is a join. Separate edges would fire the target once for each.
      for (const entry of entriesOf(part)) this.builder.addEdge(part.depends_on.map(exitOf), entry);
    }
    const awaited = parts.flatMap((part) => part.depends_on);
    return {
      entries: parts.filter((part) => !part.depends_on.length).flatMap(entriesOf),
      ends: parts.filter(({ id }) => !awaited.includes(id)).map(({ id }) => exitOf(id)),
    };
  }

  #add(part) {
    if (part.loop) return this.#addLoop(part);
    if (part.parts) return this.#addSubgraph(part);
    if (part.sends !== undefined) return this.#addGate(part);
    if (part.map) {
      const [form, keys] = [this.#forms.map, this.#graph.state_keys];
      return addMap(this.builder, part, { form, keys, schema: (some) => this.schema(some) });
    }
    const handler = this.#handlerOf(part);
    return handler ? this.#addHandled(part, handler) : this.#addStep(part);
  }

  #addNode(name, action, options) {
    this.builder.addNode(name, action, options);
    return { entry: name, exit: name };
  }

  #addStep(node, options) {
    return this.#addNode(nameOf(node.id), node.wired ? step(node) : undefined, {
      input: this.schema(node.reads ?? this.#graph.state_keys),
      ...policiesOf(node),
      ...options,
    });
  }

  // A failed node's edges are not followed, so both it and its handler lead to an empty node.
  #addHandled(node, handler) {
    const { exit } = this.#addNode(nameOf(node.id, "done"), nothing);
    // An `errorHandler` has no timeout or retries of its own, but can go to a node that has.
    const isRouted = this.#forms.handlers === "goto" || handler.retries || handler.timeout_ms;
    const entry = isRouted
      ? this.#addWithRoute(node, handler, exit)
      : this.#addWithHandler(node, handler, exit);
    this.builder.addEdge(entry, exit);
    return { entry, exit };
  }

  #addWithRoute(node, handler, exit) {
    const goto = this.#addStep(handler).entry;
    this.builder.addEdge(goto, exit);
    return this.#addStep(node, { errorHandler: () => new Command({ goto }), ends: [goto] }).entry;
  }

  // An `errorHandler` is given its node's inputs, so those hold what either of them reads.
  #addWithHandler(node, handler, exit) {
    const readsOf = (each) => each.reads ?? this.#graph.state_keys;
    const run = (each, state, config) => step(each)(only(readsOf(each), state), config);
    return this.#addNode(nameOf(node.id), (state, config) => run(node, state, config), {
      input: this.schema([node, handler].flatMap(readsOf)),
      errorHandler: async (state, _, config) =>
        new Command({ update: await run(handler, state, config), goto: exit }),
      ...policiesOf(node),
    }).entry;
  }

  // It gives back only the keys that it writes. Any other would conflict with a sibling's write.
  #addSubgraph({ id, parts, members }) {
    const nodes = members.flatMap((node) => [node, this.#handlerOf(node) ?? []].flat());
    const chunks = nodes.filter((node) => node.gated).map((node) => chunkKey(node.id));
    const inner = new Drawing(this.#graph, [...nodes.flatMap((node) => node.writes), ...chunks]);
    inner.addAll(parts);
    const app = inner.builder.compile();
    const call = (state, config) => app.invoke(state, config);
    return this.#addNode(nameOf(id, "graph"), this.#forms.subgraphs === "call" ? call : app);
  }

  #addGate({ id, sends }) {
    const write = (state, { writer }) => void writer({ node: sends, writes: state[id] });
    const gate = this.#forms.streaming === "custom" ? write : (state) => state;
    return this.#addNode(nameOf(sends, "gate"), gate, { input: this.schema([id]) });
  }

  // The usual cycle: a router counts the laps in a private key, and goes back or goes on.
  #addLoop({ id, body, loop }) {
    const { entries, ends } = this.#connect(body);
    const { exit } = this.#addNode(nameOf(id, "exit"), nothing); // so that a join can wait for it
    const route = (state) => {
      const laps = (state[id] ?? 0) + 1;
      const goto = isAnotherLapDue(loop, state, laps) ? entries : exit;
      return new Command({ update: { [id]: laps }, goto });
    };
    const input = this.schema([id, loop.while.path]);
    const router = this.#addNode(nameOf(id, "router"), route, { input, ends: [...entries, exit] });
    this.builder.addEdge(ends, router.entry);
    return { entry: entries, exit };
  }

  #handlerOf({ id }) {
    return this.#graph.nodes.find((node) => node.handler && node.depends_on[0] === id);
  }
}
