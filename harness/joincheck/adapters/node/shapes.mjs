// Ways to see a graph, for engines that take blocks or routers where the contract has edges.

import { isDeepStrictEqual } from "node:util";

/** The graph as its outermost parts: nodes, subgraphs with their `parts`, and loops. */
export function partsOf(graph) {
  const { subgraphs = [], loops = [] } = graph;
  if (!subgraphs.length) return foldLoops(graph.nodes, loops);
  const largest = subgraphs.reduce((a, b) => (b.nodes.length > a.nodes.length ? b : a));
  const id = `(subgraph ${largest.id})`;
  const isInside = (each) => largest.nodes.includes(each);
  const fromOutside = (ids) => [...new Set(ids.map((each) => (isInside(each) ? id : each)))];
  const within = (sets) => sets.filter((set) => set !== largest && set.nodes.every(isInside));
  const around = (sets) =>
    sets
      .filter((set) => !set.nodes.every(isInside))
      .map((set) => ({ ...set, nodes: fromOutside(set.nodes) }));

  const { members, depends_on } = cut(graph.nodes, isInside);
  const parts = partsOf({ nodes: members, loops: within(loops), subgraphs: within(subgraphs) });
  const nodes = graph.nodes.flatMap((node) => {
    if (!isInside(node.id)) return { ...node, depends_on: fromOutside(node.depends_on) };
    return node.id === members[0].id ? { id, depends_on, parts, members } : [];
  });
  return partsOf({ nodes, loops: around(loops), subgraphs: around(subgraphs) });
}

/** Each loop's members become one part that has them as its `body`. */
function foldLoops(nodes, loops) {
  const nameOf = (loop) => `(loop ${loops.indexOf(loop)})`;
  const loopOf = (id) => loops.find((loop) => loop.nodes.includes(id));
  const fromOutside = (part) => {
    const ids = part.depends_on.map((id) => (loopOf(id) ? nameOf(loopOf(id)) : id));
    return { ...part, depends_on: [...new Set(ids)] };
  };
  const fold = (loop) => {
    const { members, depends_on } = cut(nodes, (id) => loop.nodes.includes(id));
    return { id: nameOf(loop), depends_on, body: members, loop };
  };
  return [...nodes.filter(({ id }) => !loopOf(id)), ...loops.map(fold)].map(fromOutside);
}

/** Some nodes with only the edges among them, and what else they depend on. */
function cut(nodes, isInside) {
  const inside = nodes.filter(({ id }) => isInside(id));
  const before = inside.flatMap((node) => node.depends_on).filter((id) => !isInside(id));
  return {
    members: inside.map((node) => ({ ...node, depends_on: node.depends_on.filter(isInside) })),
    depends_on: [...new Set(before)],
  };
}

/** The condition that a user would give the engine's loop. */
export function isAnotherLapDue(loop, state, laps) {
  return laps < loop.max_laps && isDeepStrictEqual(state[loop.while.path], loop.while.equals);
}

/** The nodes by depth. */
export function layers(nodes) {
  const found = [];
  for (let left = nodes; left.length; left = left.filter((node) => !found.at(-1).includes(node))) {
    found.push(left.filter((node) => !left.some(({ id }) => node.depends_on.includes(id))));
  }
  return found;
}

/** For each node's id, the set of its ancestors' ids. */
export function ancestry(nodes) {
  const ancestors = new Map();
  for (const { id, depends_on } of layers(nodes).flat()) {
    const above = depends_on.flatMap((each) => [each, ...(ancestors.get(each) ?? [])]);
    ancestors.set(id, new Set(above));
  }
  return ancestors;
}

/** For a graph of nested forks: its forks in sequence, each a list of branches. */
export function forks(nodes) {
  const ancestors = ancestry(nodes);
  const ordered = layers(nodes).flat();
  const areOrdered = (a, b) => ancestors.get(a.id).has(b.id) || ancestors.get(b.id).has(a.id);
  const asDeclared = (some) => nodes.filter((node) => some.includes(node));
  const sequence = connected(ordered, (a, b) => !areOrdered(a, b));
  return sequence.map((fork) => connected(asDeclared(fork), areOrdered).map(asDeclared));
}

function connected(nodes, areLinked) {
  if (!nodes.length) return [];
  const group = new Set([nodes[0]]);
  for (const member of group) {
    for (const node of nodes) if (areLinked(member, node)) group.add(node);
  }
  return [[...group], ...connected(nodes.filter((node) => !group.has(node)), areLinked)];
}
