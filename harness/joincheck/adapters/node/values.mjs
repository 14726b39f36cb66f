// Checks what an adapter hands over. JSON.stringify would turn a Map into {} and NaN into null,
// and the executor would be blamed for the difference.

import { inspect } from "node:util";

import { AdapterError } from "./errors.mjs";

const MARK = "(changed by a step)";
const MAX_DEPTH = 200;

export function show(value) {
  return inspect(value, { depth: 1, breakLength: Infinity }).slice(0, 200);
}

export function isObject(value) {
  return Object.prototype.toString.call(value) === "[object Object]";
}

export function checkState(value, what) {
  if (!isObject(value)) throw new AdapterError(`${what} must be an object, not ${show(value)}`);
  const flaw = findFlaw(value, []);
  if (flaw) throw new AdapterError(`${what} must be JSON, but ${flaw}`);
}

export function asItIsNow(value) {
  return findFlaw(value, []) ? { "changed to": "something that is not JSON" } : value;
}

function findFlaw(value, path) {
  if (value === null || typeof value === "string" || typeof value === "boolean") return null;
  if (Number.isFinite(value)) return null;
  const isList = Array.isArray(value);
  if (!isList && !isObject(value)) return `${path.join(".")} is ${show(value)}`;
  if (path.length > MAX_DEPTH) return `${path[0]} is circular, or nested too deeply`;
  for (const [key, child] of isList ? value.entries() : Object.entries(value)) {
    if (child === undefined && !isList) continue; // the usual way to say that a key is absent
    path.push(key);
    const flaw = findFlaw(child, path);
    if (flaw) return flaw;
    path.pop();
  }
  return null;
}

/** Leaves a mark in every object and list, at any depth. */
export function tamper(value) {
  if (typeof value !== "object" || value === null) return;
  Object.values(value).forEach(tamper);
  try {
    if (Array.isArray(value)) value.push(MARK);
    else value[MARK] = true;
  } catch {
    // Frozen inputs are a fine way to isolate steps.
  }
}
