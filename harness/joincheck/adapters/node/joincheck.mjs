// The child's side of docs/protocol.md, for a JavaScript adapter.
//
// Node emits `beforeExit` when it has nothing left to do: no promise callback, no immediate and no
// I/O. Virtual timers and unanswered calls hold nothing open, so that is exactly `idle`.

import { divertStdout, flush, receive, send } from "./channel.mjs";
import { advance, nextTimer, restart } from "./clock.mjs";
import { declarationOf } from "./declaration.mjs";
import { AdapterError, StepFailed } from "./errors.mjs";
import { Run } from "./run.mjs";
import { hasRealTimer, installClock } from "./time.mjs";
import { show } from "./values.mjs";

export { StepFailed };

const PROTOCOL_VERSION = 1;

let serving = false;
let Adapter = null;
let run = null;

/** Takes over the process for an adapter class, or the promise of one. Later calls are ignored. */
export function serve(adapter) {
  if (serving) return;
  serving = true;
  divertStdout();
  installClock();
  process.on("unhandledRejection", (error) => console.error("unhandled rejection:", error));
  process.on("uncaughtException", (error) => {
    console.error("uncaught exception:", error);
    run?.crash(error); // it would have ended a real process
  });
  process.on("beforeExit", guarded(atIdle));
  Promise.resolve(adapter).then(greet).catch(giveUp);
}

function greet(adapter) {
  if (typeof adapter?.prototype?.run !== "function") {
    throw new AdapterError(`${show(adapter)} is not a class with a \`run(request, world)\``);
  }
  const declared = declarationOf(adapter);
  refuseRealTimers();
  send({ type: "hello", protocol: PROTOCOL_VERSION, ...declared });
  Adapter = adapter;
}

function atIdle() {
  if (!Adapter) return finishLoading();
  if (run?.mistake) throw run.mistake;
  if (run) send({ type: "idle", next_timer_ms: nextTimer()?.due ?? null });
  flush();
  const command = receive();
  if (!command) process.exit(0);
  setImmediate(obey, command);
  setImmediate(guarded(refuseRealTimers));
}

function obey(command) {
  switch (command.type) {
    case "run":
      restart();
      run = new Run();
      return run.start(Adapter, command);
    case "answer":
      return run.answer(command.answers);
    case "advance":
      return advance(command.now_ms);
    case "end":
      run.end();
      return restart();
  }
}

// A module may sleep while it is imported, and the harness moves the clock only during a run.
function finishLoading() {
  const timer = nextTimer();
  if (!timer) throw new AdapterError("the adapter's module awaits something that never comes");
  setImmediate(advance, timer.due);
}

// Such a timer would fire before the harness could answer, and look like an early timeout.
function refuseRealTimers() {
  if (!hasRealTimer()) return;
  throw new AdapterError(
    "the executor got hold of a real timer before the virtual clock was installed. " +
      "Start it with `joincheck run FILE:Class`, which installs the clock first.",
  );
}

function guarded(action) {
  return () => {
    try {
      action();
    } catch (error) {
      giveUp(error);
    }
  };
}

function giveUp(error) {
  try {
    send({ type: "error", message: error instanceof AdapterError ? error.message : show(error) });
    flush();
  } finally {
    process.exit(2);
  }
}
