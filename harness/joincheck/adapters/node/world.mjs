// What an executor is given: the Python `world`, in camel case.

import { setImmediate as nextTurn } from "node:timers/promises";

import { StepFailed } from "./errors.mjs";

export const OTHER = "(other) ";

export function worldOf(run) {
  return {
    StepFailed,
    call: (node, inputs, options) => run.call(node, inputs, options?.signal),
    release: (state, options) => run.release(state, options?.boundary, options?.key),

    onCancel: (callback) => run.listen("cancel", callback, () => []),
    onRedelivery: (callback) => run.listen("redelivery", callback, (data) => [data]),
    onResolution: (callback) => run.listen("resolution", callback, (data) => [data.resolution]),

    authorize(revision) {
      run.note("authorize", { revision });
      return { allowed: !run.policy.revoked.includes(revision), latest: run.policy.latest };
    },
    reserve: (units) => run.note("reserve", { units }),
    reconcile: (used, unused) => run.note("reconcile", { used, unused }),
    openHold: (owner, expires_ms) => run.note("open_hold", { owner, expires_ms }),
    closeHold: (resolution) => run.note("close_hold", { resolution }),
    recordLate: (node) => run.note("record_late", { node }),
    save: (key, value) => run.note("save", { key, value }),
    saved: run.saved,
    emit: (node, writes) => run.note("emit", { node, writes }),
    storeStatus: (status) => run.note("store_status", { status }),
  };
}

/** For the run that shares its executor with the judged one. The harness hears only its calls. */
export function otherWorldOf(run) {
  return worldOf({
    call: (node, inputs, signal) => run.call(node, inputs, signal, OTHER),
    release: () => nextTurn(),
    listen() {},
    note() {},
    policy: run.policy,
    saved: run.saved,
  });
}
