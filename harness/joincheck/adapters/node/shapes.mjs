// Ways to see a graph, for engines that take blocks or routers where the contract has edges.

import { isDeepStrictEqual } from "node:util";

/** The nodes, each loop's members replaced by one part that has them as its `body`. */
export function foldLoops({ nodes, loops }) {
  const nameOf = (loop) => `(loop ${loops.indexOf(loop)})`;
  const loopOf = (id) => loops.find((loop) => loop.nodes.includes(id));
  const partsOf = (ids) => [...new Set(ids.map((id) => (loopOf(id) ? nameOf(loopOf(id)) : id)))];
  const fold = (loop) => {
    const isInside = (id) => loop.nodes.includes(id);
    const members = nodes.filter(({ id }) => isInside(id));
    return {
      id: nameOf(loop),
      depends_on: partsOf(members.flatMap((node) => node.depends_on).filter((id) => !isInside(id))),
      body: members.map((node) => ({ ...node, depends_on: node.depends_on.filter(isInside) })),
      loop,
    };
  };
  const plain = nodes.filter(({ id }) => !loopOf(id));
  return [...plain.map((n) => ({ ...n, depends_on: partsOf(n.depends_on) })), ...loops.map(fold)];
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

/** For a graph of nested forks: its forks in sequence, each a list of branches. */
export function forks(nodes) {
  const ancestors = new Map();
  const ordered = layers(nodes).flat();
  for (const { id, depends_on } of ordered) {
    const above = depends_on.flatMap((each) => [each, ...(ancestors.get(each) ?? [])]);
    ancestors.set(id, new Set(above));
  }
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
