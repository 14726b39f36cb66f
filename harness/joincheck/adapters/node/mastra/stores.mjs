// Mastra's own store, watched, and with its snapshots written out as text and read back.

import { InMemoryStore } from "./engine.mjs";

/** A store that starts with these rows, and tells `onWrite` of each row that is written later. */
export async function storeOf(rows, onWrite) {
  const storage = new InMemoryStore();
  const runs = await storage.getStore("workflows");
  for (const row of rows) await runs.persistWorkflowSnapshot(JSON.parse(row));
  // Every way to change a run ends in this table.
  const table = runs.db.workflows;
  table.set = (key, row) => {
    Map.prototype.set.call(table, key, row);
    onWrite(rowOf(row));
    return table;
  };
  return { storage, rows: () => [...table.values()].map(rowOf) };
}

function rowOf({ workflow_name, run_id, snapshot }) {
  return { workflowName: workflow_name, runId: run_id, snapshot };
}
