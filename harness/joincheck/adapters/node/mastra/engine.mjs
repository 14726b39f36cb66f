// The installed Mastra, and what that release has.

import { findEngine } from "../engines.mjs";

Object.assign(process.env, { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1" });

const install = "@mastra/core zod";
const find = (part) =>
  findEngine("@mastra/core", { entry: `@mastra/core/${part}`, install, oldest: "1.0" });
const core = find("workflows");
const { createStep, createWorkflow } = await import(core.url);
const { Mastra } = await import(find("mastra").url);
const { z } = await import(findEngine("zod", { install }).url);

export const { version } = core;
export const { InMemoryStore } = await import(find("storage").url);
export const { RequestContext } = await import(find("request-context").url);

const SCHEMAS = { inputSchema: z.any(), outputSchema: z.any() };
const SILENT = { debug() {}, info() {}, warn() {}, error() {}, trackException() {} };

export function newStep(id, execute, retries) {
  return createStep({ id, ...SCHEMAS, retries, ...(execute && { execute }) });
}

export function newWorkflow(id) {
  const workflow = createWorkflow({ id, ...SCHEMAS });
  workflow.__setLogger(SILENT); // it logs each failed step
  return workflow;
}

/** A workflow gets its storage from the `Mastra` instance that it is registered with. */
export function register(workflow, storage) {
  const notifications = { dispatch: { enabled: false } };
  const mastra = new Mastra({ workflows: { workflow }, storage, logger: false, notifications });
  mastra.__unregisterHooks?.(); // a global hook for scorers would keep every instance in memory
}

// Only a running step is told which ways there are to reach the state.
const probe = newStep("probe", async (context) => ({ updateState: "updateState" in context }));
const probing = await newWorkflow("probe").then(probe).commit().createRun();

export const has = (await probing.start({ inputData: {} })).result;
