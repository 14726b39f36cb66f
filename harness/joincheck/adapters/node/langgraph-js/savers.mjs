// LangGraph's own saver, with its two tables written out as text and read back.

import { MemorySaver } from "./engine.mjs";

/** Keeps the tables in the store that outlives a crash. */
export class DurableSaver extends MemorySaver {
  constructor(world) {
    super();
    Object.assign(this, JSON.parse(world.saved.tables ?? "{}"));
    this.flush = () => world.save("tables", tablesOf(this));
  }

  put(...args) {
    return super.put(...args).finally(this.flush);
  }

  putWrites(...args) {
    return super.putWrites(...args).finally(this.flush);
  }
}

/** A saver that shares no object with this one. */
export function reloaded(saver) {
  return Object.assign(new MemorySaver(), JSON.parse(tablesOf(saver)));
}

function tablesOf({ storage, writes }) {
  const asText = (_, value) => (value instanceof Uint8Array ? `${Buffer.from(value)}` : value);
  return JSON.stringify({ storage, writes }, asText);
}
