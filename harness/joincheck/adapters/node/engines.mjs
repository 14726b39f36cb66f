// Finds an engine where its user installed it: from the working directory, not from this folder.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

import { AdapterError } from "./errors.mjs";

/**
 * The URL and the version of a package's entry point. `install` is what to give `npm install`, and
 * `oldest` is the first release that the adapter can drive.
 */
export function findEngine(name, { entry = name, install, oldest }) {
  // Without a flag, only a script that starts in a folder can resolve imports from that folder.
  const script = "process.stdout.write(import.meta.resolve(process.argv[1]))";
  const child = spawnSync(process.execPath, ["--input-type=module", "-e", script, entry]);
  if (child.status !== 0) {
    const remedy = `Run: npm install ${install}`;
    throw new AdapterError(`cannot find ${entry} from ${process.cwd()}. ${remedy}`);
  }
  const url = new URL(child.stdout.toString());
  const version = versionOf(name, url);
  if (oldest && !isAtLeast(version, oldest)) {
    throw new AdapterError(`this adapter needs ${name} ${oldest} or later, and found ${version}`);
  }
  return { url, version };
}

function versionOf(name, url) {
  for (let at = new URL(".", url); at.pathname !== "/"; at = new URL("..", at)) {
    const file = new URL("package.json", at);
    const manifest = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
    if (manifest.name === name) return manifest.version;
  }
}

/** Whether `version` is `oldest` or later. For what an engine's exports do not reveal. */
export function isAtLeast(version, oldest) {
  return version.localeCompare(oldest, "en", { numeric: true }) >= 0;
}
