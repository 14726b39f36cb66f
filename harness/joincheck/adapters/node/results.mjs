// Reads what an adapter's `run` returns.

import { AdapterError } from "./errors.mjs";
import { checkState, isObject, show } from "./values.mjs";

/** Keys of a result that are read only from an executor with one of these features. */
const ACCOUNTS = { errors: ["schema", "registry"], receipt: ["receipt"], trace: ["receipt"] };

/** The part of a result that must not change. */
export function resultView(result, features) {
  const { decision, state, cause } = result;
  return { decision, state, cause, ...accountsOf(result, features) };
}

/** The harness checks the rest, and needs the other keys' names to notice a misspelt one. */
export function checkedResult(result, features) {
  if (!isObject(result) || typeof result.decision !== "string") {
    throw new AdapterError(`run must return { decision, state, cause }, not ${show(result)}`);
  }
  if (result.state != null) checkState(result.state, 'the "state" that run returned');
  if (result.cause != null && typeof result.cause !== "string") {
    throw new AdapterError(`"cause" must be the id of a node, not ${show(result.cause)}`);
  }
  checkState(accountsOf(result, features), "the errors, receipt and trace");
  const others = Object.keys(result).map((key) => [key, null]);
  return { ...Object.fromEntries(others), ...resultView(result, features) };
}

function accountsOf(result, features) {
  const isWanted = (key) => ACCOUNTS[key].some((feature) => features.includes(feature));
  const keys = Object.keys(ACCOUNTS).filter(isWanted);
  return Object.fromEntries(keys.map((key) => [key, result[key]]));
}
