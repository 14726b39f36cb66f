// The installed LangGraph.js, and what that release has.

import { findEngine, isAtLeast } from "../engines.mjs";

for (const product of ["LANGSMITH", "LANGCHAIN"]) {
  process.env[`${product}_TRACING`] = process.env[`${product}_TRACING_V2`] = "false";
}

const found = findEngine("@langchain/langgraph", {
  install: "@langchain/langgraph @langchain/core zod",
  oldest: "0.2.74",
});
const engine = await import(found.url);

export const { version } = found;
export const { Annotation, Command, MemorySaver, START, Send, StateGraph, interrupt } = engine;

export const has = {
  defer: isAtLeast(version, "0.3"),
  durability: isAtLeast(version, "0.4"),
  handlers: "NodeError" in engine,
  interruptIds: isAtLeast(version, "0.4"),
  timeouts: "NodeTimeoutError" in engine,
};
