// What joincheck reports of LangGraph.js, shown without joincheck.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  Annotation,
  Command,
  MemorySaver,
  START,
  Send,
  StateGraph,
  interrupt,
} from "@langchain/langgraph";

const State = Annotation.Root({
  x: Annotation(),
  notes: Annotation({ reducer: (left, right) => left.concat(right), default: () => [] }),
});

function roots(steps) {
  const builder = new StateGraph(State);
  for (const name in steps) builder.addNode(name, steps[name]).addEdge(START, name);
  return builder;
}

test("release-gate: at concurrency 1 the second root never runs, and invoke succeeds", async () => {
  const ran = [];
  const app = roots({ a: () => void ran.push("a"), b: () => void ran.push("b") }).compile();
  await app.invoke({ x: 0 }, { maxConcurrency: 1 });
  assert.deepEqual(ran, ["a"]);
});

test("conflict-exact: of two unordered writes at unequal depths, the deeper wins", async () => {
  const builder = roots({ a: () => ({ x: "a" }), b: () => ({}) });
  builder.addNode("c", () => ({ x: "c" })).addEdge("b", "c");
  assert.equal((await builder.compile().invoke({})).x, "c");
});

test("reducer-order: appends are folded by node name, not as declared", async () => {
  const app = roots({ b: () => ({ notes: ["b"] }), a: () => ({ notes: ["a"] }) }).compile();
  assert.deepEqual((await app.invoke({})).notes, ["a", "b"]);
});

test("isolation: a node that changes its inputs changes the state", async () => {
  const app = roots({ a: ({ x }) => void (x.changed = true) }).compile();
  assert.deepEqual((await app.invoke({ x: {} })).x, { changed: true });
});

test("release-gate: at concurrency 1, two roots that append give an empty list", async () => {
  const app = roots({ a: () => ({ notes: ["a"] }), b: () => ({ notes: ["b"] }) }).compile();
  assert.deepEqual((await app.invoke({ notes: [] }, { maxConcurrency: 1 })).notes, []);
});

test("subgraph-result: a list that passes through a subgraph is appended to itself", async () => {
  const app = roots({ inner: roots({ a: () => ({ notes: ["a"] }) }).compile() }).compile();
  assert.deepEqual((await app.invoke({ notes: ["first"] })).notes, ["first", "first", "a"]);
});

const thread = { configurable: { thread_id: "thread" }, durability: "sync" };

/** `a` always fails into `handle`. Both add their names to `ran`. */
function handled(ran, handle, siblings = {}) {
  const a = () => {
    ran.push("a");
    throw new Error("failed");
  };
  const errorHandler = () => (ran.push("handler"), handle(), { x: "handled" });
  return roots(siblings).addNode("a", a, { errorHandler }).addEdge(START, "a");
}

test("handler-once: a handler that has finished runs again when a sibling resumes", async () => {
  const ran = [];
  const builder = handled(ran, () => {}, { b: () => void interrupt("well?") });
  const app = builder.compile({ checkpointer: new MemorySaver() });
  await app.invoke({ x: 0 }, thread);
  assert.deepEqual(ran, ["a", "handler"]);
  await app.invoke(new Command({ resume: "yes" }), thread);
  assert.deepEqual(ran, ["a", "handler", "handler"]);
});

test("restart-result: a handler starts before its node's failure is saved", async () => {
  const [ran, checkpointer, atTheCrash] = [[], new MemorySaver(), new MemorySaver()];
  const { storage, writes } = checkpointer;
  const crash = () => Object.assign(atTheCrash, structuredClone({ storage, writes }));
  await handled(ran, crash).compile({ checkpointer }).invoke({ x: 0 }, thread);
  await handled(ran, () => {}).compile({ checkpointer: atTheCrash }).invoke(null, thread);
  assert.deepEqual(ran, ["a", "handler", "a", "handler"]);
});

test("map-join: a deferred node runs beside a pending Send, and again after it", async () => {
  const ran = [];
  const builder = roots({ fan: () => ({}), plain: () => ({}) })
    .addNode("item", () => sleep(20).then(() => void ran.push("item")))
    .addNode("join", () => void ran.push("join"), { defer: true })
    .addConditionalEdges("fan", () => [new Send("item", {})])
    .addEdge("item", "join")
    .addEdge("plain", "join");
  await builder.compile().invoke({ x: 0 });
  assert.deepEqual(ran, ["join", "item", "join"]);
});

test("map-join: each subgraph has the whole of maxConcurrency to itself", async () => {
  let [running, most] = [0, 0];
  const step = async () => {
    most = Math.max(most, ++running);
    await sleep(500);
    running--;
  };
  const inner = () => roots({ a: step, b: step }).compile();
  await roots({ one: inner(), two: inner() }).compile().invoke({}, { maxConcurrency: 2 });
  assert.equal(most, 4);
});

test("stream-gate: a node that fails is streamed as an update, if it was resumed", async () => {
  async function updatesOfAFailure(asks) {
    const a = () => {
      if (asks) interrupt("question");
      throw new Error("failed");
    };
    const app = roots({ a }).compile({ checkpointer: new MemorySaver() });
    const config = { configurable: { thread_id: "run" }, streamMode: "updates" };
    if (asks) await app.invoke({}, config);
    const input = asks ? new Command({ resume: "answer" }) : {};
    const updates = [];
    await assert.rejects(async () => {
      for await (const update of await app.stream(input, config)) updates.push(update);
    }, /failed/);
    return updates;
  }
  assert.deepEqual(await updatesOfAFailure(false), []);
  assert.deepEqual(await updatesOfAFailure(true), [{ a: {} }]);
});
