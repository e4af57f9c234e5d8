import type { StoredScript, StoredScripts } from "../script/script.js";
import type { ClusterState } from "./cluster-state.js";
import { defineTable, rowsOf } from "./tables.js";

const SCRIPTS = defineTable<StoredScript>("scripts");

export function storedScripts(state: ClusterState): StoredScripts {
  return rowsOf(state, SCRIPTS);
}
