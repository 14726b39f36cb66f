// The steps that call the world. `worldOf` finds a run's world from a step's context.

import { ANSWERS, questionName } from "../asking.mjs";
import { StepFailed } from "../errors.mjs";
import { ITEM } from "../mapping.mjs";
import { chunkKey } from "../streaming.mjs";
import { has, newStep } from "./engine.mjs";

/** Mastra takes a dot in a step's id for a path into a nested workflow. */
export const nameOf = (id, role = "step") =>
  `${role} ${id.replaceAll("%", "%25").replaceAll(".", "%2E")}`;

export function read(context, keys) {
  return has.updateState ? context.getState(keys ?? undefined) : context.state;
}

/** Both take only what changed. Passing the whole state would write back a stale one. */
export function write(context, changes) {
  return has.updateState ? context.updateState(changes) : context.setState(changes);
}

export function step(node, worldOf) {
  const { id, deletes = [], gated, reads, retries, wired } = node;
  const removals = Object.fromEntries(deletes.map((key) => [key, undefined]));
  const execute = (context) =>
    afterAsking(node, { name: id }, context, async (answers) => {
      try {
        const state = await read(context, reads);
        const inputs = answers ? { ...state, ...answers } : state;
        const writes = await call(id, inputs, context, worldOf);
        await write(context, { ...writes, ...removals, ...(gated && { [chunkKey(id)]: writes }) });
        return { node: id, writes };
      } catch (error) {
        if (error instanceof StepFailed) await write(context, error.writes);
        throw error;
      }
    });
  return newStep(nameOf(id), wired && execute, retries);
}

/** Its output is the writes of one item of a map. */
export function itemStep(node, worldOf) {
  const execute = (context) => {
    const { name, item } = context.inputData;
    return afterAsking(node, context.inputData, context, async (answers) => {
      const inputs = { ...(await read(context, node.reads)), [ITEM]: item, ...answers };
      return call(name, inputs, context, worldOf);
    });
  };
  return newStep(nameOf(node.id), execute, node.retries);
}

function call(name, inputs, context, worldOf) {
  return worldOf(context).call(name, inputs, { signal: context.abortSignal });
}

// A resumed step gets one answer. It keeps the earlier ones in what it suspends with.
function afterAsking({ asks }, task, { resumeData, suspend, suspendData }, work) {
  if (!asks) return work();
  const answers = resumeData ? [...(suspendData?.answers ?? []), resumeData.answer] : [];
  if (answers.length >= asks) return work({ [ANSWERS]: answers });
  const question = questionName(task.name, answers.length + 1);
  // Mastra applies `forEachIndex` to the outermost `foreach`.
  return suspend({ question, answers, forEachIndex: task.outerIndex }, { resumeLabel: question });
}
